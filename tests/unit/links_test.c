#include "tests/unit/unit.h"

#include "kernels/links/paths.h"
#include "kernels/links/rounds.h"

#define MIN_RATE 70

TEST(every_two_nodes_meet_once_in_rounds_of_disjoint_pairs)
{
    for (int nodes = 2; nodes <= 65; nodes++) {
        assert_in_range(rounds_of(nodes), nodes - 1, nodes);
        for (int node = 0; node < nodes; node++) {
            int met[65] = {0};
            for (int round = 0; round < rounds_of(nodes); round++) {
                const int partner = partner_in_round(nodes, round, node);
                if (partner < 0)
                    continue;
                assert_int_equal(partner_in_round(nodes, round, partner), node);
                met[partner]++;
            }
            for (int other = 0; other < nodes; other++)
                assert_int_equal(met[other], other != node);
        }
    }
}

/* A ring, on which latency grows with distance, and a crowd halves some rates. */
static struct survey_map healthy_ring(int nodes, uint64_t *seed)
{
    struct survey_map map = {nodes, rounds_of(nodes), NULL};
    map.paths = allocate((int64_t)nodes * map.rounds, sizeof *map.paths);
    for (int i = 0; i < nodes * map.rounds; i++) {
        const int from = i / map.rounds;
        const int to = partner_in_round(nodes, i % map.rounds, from);
        const double rate = 90 + (double)random_below(seed, 20);
        const bool oversubscribed = random_below(seed, 3) == 0;
        map.paths[i] = (struct path){from,
                                     to,
                                     oversubscribed ? rate / 2 : rate,
                                     (double)smaller(abs(from - to), nodes - abs(from - to)),
                                     oversubscribed && random_below(seed, 4) > 0 ? rate : 0,
                                     0};
    }
    return map;
}

TEST(only_a_node_whose_paths_stay_slow_alone_is_blamed)
{
    enum { HEALTHY, ONE_PATH, SENDS_SLOWLY, BOTH_WAYS, FAULTS };
    uint64_t seed = 4;
    for (int trial = 0; trial < 400; trial++) {
        const struct survey_map map = healthy_ring(4 + (int)random_below(&seed, 30), &seed);
        const int bad = (int)random_below(&seed, map.nodes);
        const int fault = trial % FAULTS;
        for (struct path *path = map.paths; path < &map.paths[(ptrdiff_t)map.nodes * map.rounds];
             path++) {
            const bool leaves =
                path->from == bad && (fault != ONE_PATH || path->to == (bad + 1) % map.nodes);
            if (fault != HEALTHY && (leaves || (fault == BOTH_WAYS && path->to == bad)))
                path->rate = path->alone_rate = 50;
        }
        bool blamed[34] = {false};
        map_blame_nodes(&map, MIN_RATE, blamed);
        for (int node = 0; node < map.nodes; node++)
            assert_int_equal(blamed[node], node == bad && fault >= SENDS_SLOWLY);
        free(map.paths);
    }
}

TEST(distance_is_no_fault_but_a_path_far_slower_than_a_detour_is)
{
    const struct survey_map map = healthy_ring(32, &(uint64_t){5});
    double *const nearest = map_nearest(&map);
    for (int i = 0; i < map.nodes * map.rounds; i++) {
        assert_false(map_is_detour_faster(&map, &map.paths[i]));
        assert_near(nearest[i / map.rounds], 1, 0);
    }
    map.paths[40].latency *= 20;
    assert_true(map_is_detour_faster(&map, &map.paths[40]));
    free(nearest);
    free(map.paths);
}

int main(void)
{
    return RUN_TESTS(CASE(every_two_nodes_meet_once_in_rounds_of_disjoint_pairs),
                     CASE(only_a_node_whose_paths_stay_slow_alone_is_blamed),
                     CASE(distance_is_no_fault_but_a_path_far_slower_than_a_detour_is));
}

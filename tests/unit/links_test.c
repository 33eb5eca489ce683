#include "tests/unit/unit.h"

#include "kernels/links/retest.h"
#include "kernels/links/rounds.h"

enum { MAX_NODES = 70, RATE = 100000 };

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

/* A ring, on which latency grows with distance. A path is as slow as its sender or its receiver. */
struct ring {
    int nodes;
    double sending[MAX_NODES], receiving[MAX_NODES]; /* the share of the rate that is lost */
    int bad_from, bad_to;
    double bad_loss, bad_seconds; /* of that one path */
    int congested_in_ten, stalled_in_hundred;
    uint64_t seed;
    int retests;
};

static struct reading read_path(struct ring *it, int from, int to)
{
    const bool is_bad = from == it->bad_from && to == it->bad_to;
    const bool stalls = random_below(&it->seed, 100) < it->stalled_in_hundred;
    const double loss = fmax(is_bad ? it->bad_loss : 0, fmax(it->sending[from], it->receiving[to]));
    const double hops = (double)smaller(abs(from - to), it->nodes - abs(from - to));
    return (struct reading){.rate = (1 - loss) * (stalls ? 0.3 : 1) *
                                    (RATE + (double)random_below(&it->seed, RATE / 10)),
                            .latency =
                                1e-6 * hops + (is_bad ? it->bad_seconds : 0) + (stalls ? 1e-3 : 0)};
}

static struct reading measure_alone(void *state, const struct path *path)
{
    struct ring *const it = state;
    it->retests++;
    return read_path(it, path->from, path->to);
}

/* The caller frees the paths. */
static struct survey_map survey(struct ring *it)
{
    struct survey_map map = {.nodes = it->nodes, .rounds = rounds_of(it->nodes)};
    map.paths = allocate((int64_t)map.nodes * map.rounds, sizeof *map.paths);
    for (int i = 0; i < map.nodes * map.rounds; i++) {
        const int from = i / map.rounds;
        const int to = partner_in_round(map.nodes, i % map.rounds, from);
        const struct reading reading = to >= 0 ? read_path(it, from, to) : (struct reading){0};
        const bool is_congested = random_below(&it->seed, 10) < it->congested_in_ten;
        map.paths[i] = (struct path){
            from, to, .rate = is_congested ? fmin(reading.rate, RATE / 12.0) : reading.rate,
            .latency = reading.latency};
    }
    struct retest retest = {.measure_alone = measure_alone,
                            .state = it,
                            .bytes = RATE,
                            .share = 0.7,
                            .min_margin = 2e-6};
    retest_median(&retest, &map);
    retest_nodes(&retest, &map);
    retest_paths(&retest, &map);
    return map;
}

TEST(exactly_the_slow_nodes_are_blamed_however_many_and_whatever_the_congestion)
{
    uint64_t seed = 4;
    for (int trial = 0; trial < 300; trial++) {
        struct ring ring = {.nodes = 4 + (int)random_below(&seed, MAX_NODES - 4),
                            .congested_in_ten = trial % 11,
                            .stalled_in_hundred = trial % 2,
                            .seed = random_next(&seed)};
        for (int64_t left =
                 random_below(&seed, 1 + ring.nodes / 6) + (trial % 4 == 0 && ring.nodes < 6);
             left > 0; left--) {
            const int64_t node = random_below(&seed, ring.nodes);
            const int64_t directions = 1 + random_below(&seed, 3);
            const double loss = 0.4 + 0.01 * (double)random_below(&seed, 50);
            ring.sending[node] = directions & 1 ? loss : 0;
            ring.receiving[node] = directions & 2 ? loss : 0;
        }
        const struct survey_map map = survey(&ring);
        bool blamed[MAX_NODES] = {false};
        map_blame_nodes(&map, blamed);
        for (int node = 0; node < map.nodes; node++) {
            if (blamed[node] != (ring.sending[node] + ring.receiving[node] > 0))
                fail_msg("trial %d misjudges node %d of %d", trial, node, ring.nodes);
        }
        assert_in_range(ring.retests, 1, 512 + 40 * ring.nodes);
        free(map.paths);
    }
}

/* Counts the paths that are convicted, all of which must be the bad one. */
static int convicted_paths(struct ring ring)
{
    const struct survey_map map = survey(&ring);
    bool blamed[MAX_NODES] = {false};
    map_blame_nodes(&map, blamed);
    int count = 0;
    for (const struct path *path = map.paths; path < map_end(&map); path++) {
        assert_false(blamed[path->from]);
        if (path->alone_rate == 0 ||
            (!path_is_slow(path, map.min_rate) && map_faster_detour(&map, path).through < 0))
            continue;
        assert_true(path->from == ring.bad_from && path->to == ring.bad_to);
        count++;
    }
    free(map.paths);
    return count;
}

TEST(distance_and_stalls_are_no_fault_but_one_slow_or_late_path_is)
{
    struct ring ring = {.nodes = 32,
                        .bad_from = 3,
                        .bad_to = 5,
                        .congested_in_ten = 1,
                        .stalled_in_hundred = 1,
                        .seed = 5};
    assert_int_equal(convicted_paths(ring), 0);
    ring.bad_seconds = 40e-6;
    assert_int_equal(convicted_paths(ring), 1);
    ring.bad_seconds = 0;
    ring.bad_loss = 0.5;
    assert_int_equal(convicted_paths(ring), 1);
}

TEST(a_latency_must_pass_the_margin_as_well_as_the_ratio)
{
    const struct survey_map map = {.latency_margin = 2e-6};
    assert_false(map_is_far_longer(&map, 2e-6, 0.5e-6));
    assert_false(map_is_far_longer(&map, 25e-6, 10e-6));
    assert_true(map_is_far_longer(&map, 4e-6, 1e-6));
}

int main(void)
{
    return RUN_TESTS(
        CASE(every_two_nodes_meet_once_in_rounds_of_disjoint_pairs),
        CASE(exactly_the_slow_nodes_are_blamed_however_many_and_whatever_the_congestion),
        CASE(distance_and_stalls_are_no_fault_but_one_slow_or_late_path_is),
        CASE(a_latency_must_pass_the_margin_as_well_as_the_ratio));
}

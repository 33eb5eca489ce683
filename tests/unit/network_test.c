#include "harness/network/cost_model.h"
#include "harness/network/facts.h"
#include "harness/network/naming.h"
#include "tests/unit/unit.h"

static struct network opened(const char *name, const char *failures)
{
    struct network network;
    struct error error;
    if (!network_open(&network, name, failures, 1000, &error))
        fail_msg("%s: %s", name, error.text);
    if (network.has_failures)
        network_find_routes(&network);
    return network;
}

static int links_between(const struct network *network, int from, int to)
{
    int links = 0;
    for (int at = from; at != to; links++) {
        const int link = network_next(network, at, to);
        assert_true(link >= 0 && links < network_vertices(network));
        assert_int_equal(link_start(network, link), at);
        assert_false(network->cables[link / 2].failed);
        at = link_end(network, link);
    }
    return links;
}

static void assert_routes_are_shortest(const struct network *network)
{
    for (int to = 0; to < network->nodes; to++) {
        int *const distances = network_distances(network, to);
        for (int from = 0; from < network->nodes && !network->failed[to]; from++) {
            if (!network->failed[from])
                assert_int_equal(links_between(network, from, to), distances[from]);
        }
        free(distances);
    }
}

TEST(networks_of_64_nodes_have_their_known_facts)
{
    static const struct {
        const char *name;
        int facts[8];
    } KNOWN[] = {{"crossbar:64", {64, 1, 64, 1, 1, 63, 32, 1}},
                 {"torus:4x4x4", {64, 0, 0, 6, 6, 32, 32, 6}},
                 {"hypercube:6", {64, 0, 0, 6, 6, 32, 32, 6}},
                 {"threequads:4", {64, 12, 16, 3, 2, 30, 64, 3}},
                 {"fattree:8x8x8", {64, 16, 16, 1, 3, 63, 32, 1}},
                 {"fattree:8x8x2", {64, 10, 10, 1, 3, 224, 8, 1}},
                 {"dragonfly:4x4x4", {64, 16, 8, 1, 4, 256, 4, 1}},
                 {"dragonfly:4x4x4x4", {64, 16, 10, 1, 3, 64, 16, 1}}};
    for (size_t i = 0; i < COUNT_OF(KNOWN); i++) {
        struct network network = opened(KNOWN[i].name, NULL);
        const struct network_facts facts = network_facts(&network);
        const int64_t found[] = {facts.parts.nodes,
                                 facts.parts.switches,
                                 facts.parts.ports_per_switch,
                                 facts.parts.ports_per_node,
                                 facts.diameter,
                                 facts.alltoall_load,
                                 facts.bisection,
                                 facts.disjoint_routes};
        for (size_t fact = 0; fact < COUNT_OF(found); fact++)
            assert_int_equal(found[fact], KNOWN[i].facts[fact]);
        network_release(&network);
    }
}

static char *random_name(uint64_t *seed)
{
    const int a = 2 + (int)random_below(seed, 4);
    const int b = 1 + (int)random_below(seed, 4);
    const int c = 1 + (int)random_below(seed, 6);
    switch (random_below(seed, 7)) {
    case 3:
        return text_format("fattree:%dx%dx%d", b, a, c);
    case 4:
        return text_format("dragonfly:%dx%dx%d", c, a, b);
    case 5:
        return text_format("dragonfly:%dx%dx2x%d", a, b, c);
    case 0:
        return text_format("crossbar:%d", 3 * a);
    case 1:
        return text_format("hypercube:%d", a);
    case 2:
        return text_format("threequads:%d", a);
    default:
        return text_format("torus:%dx%dx%d", a + 3, 1 + (int)random_below(seed, 6),
                           1 + (int)random_below(seed, 4));
    }
}

/* Follows every route by itself. */
static void assert_facts_follow_from_routes(const struct network *network,
                                            struct network_facts facts)
{
    int64_t *const loads = allocate(INT64_C(2) * network->cable_count, sizeof *loads);
    int64_t load = 0;
    int64_t diameter = 0;
    for (int pair = 0; pair < network->nodes * network->nodes; pair++) {
        const int to = pair % network->nodes;
        int at = pair / network->nodes;
        int64_t length = 0;
        for (int left = network->failed[at] || network->failed[to] ? 0
                                                                   : links_between(network, at, to);
             left > 0; left--) {
            const int link = network_next(network, at, to);
            load = larger(load, ++loads[link]);
            at = link_end(network, link);
            length += network->switches == 0 || at >= network->nodes;
        }
        diameter = larger(diameter, length);
    }
    assert_int_equal(facts.alltoall_load, load);
    assert_int_equal(facts.diameter, diameter);
    free(loads);
}

TEST(routes_are_shortest_and_load_their_links_as_the_formula_says)
{
    uint64_t seed = 1;
    for (int trial = 0; trial < 150; trial++) {
        char *const name = random_name(&seed);
        struct network network = opened(name, NULL);
        if (strncmp(name, "dragonfly", 9) != 0) /* whose routes cross only one global cable */
            assert_routes_are_shortest(&network);
        const struct network_facts facts = network_facts(&network);
        assert_facts_follow_from_routes(&network, facts);
        assert_true(strncmp(name, "threequads", 10) != 0 || facts.diameter == 2);
        network_release(&network);
        free(name);
    }
}

static int fewest_routes_from_first_node(const struct network *network)
{
    char *const sides = allocate(network_vertices(network), 1);
    int min = network->cable_count;
    for (int node = 0, live = 0; node < network->nodes; node++) {
        if (network->failed[node])
            continue;
        sides[node] = live++ == 0 ? SIDE_FROM : SIDE_TO;
        if (live == 1)
            continue;
        min = (int)smaller(min, network_min_cut(network, sides));
        sides[node] = SIDE_NONE;
    }
    free(sides);
    return min;
}

TEST(after_random_failures_the_routes_arrive_and_the_facts_describe_them)
{
    uint64_t seed = 3;
    int survived = 0;
    for (int trial = 0; trial < 100; trial++) {
        char *const name = random_name(&seed);
        struct network network = opened(name, NULL);
        const int *const ends = network.cables[random_below(&seed, network.cable_count)].ends;
        char *const failures = text_format(
            "%s+%s-%s",
            network_vertex_name(&network, (int)random_below(&seed, network_vertices(&network)))
                .text,
            network_vertex_name(&network, ends[0]).text,
            network_vertex_name(&network, ends[1]).text);
        network_release(&network);
        if (network_open(&network, name, failures, 1, &(struct error){0})) {
            network_find_routes(&network);
            const struct network_facts facts = network_facts(&network);
            assert_facts_follow_from_routes(&network, facts);
            assert_int_equal(facts.disjoint_routes, fewest_routes_from_first_node(&network));
            survived++;
        }
        network_release(&network);
        free(failures);
        free(name);
    }
    assert_true(survived > 30);
}

TEST(a_leaf_takes_its_nodes_with_it_and_a_spine_leaves_its_load_to_the_others)
{
    struct network network = opened("fattree:8x8x8", "switch0");
    assert_int_equal(network_live_nodes(&network), 56);
    network_release(&network);
    network = opened("fattree:8x8x8", "switch8");
    const struct network_facts facts = network_facts(&network);
    assert_int_equal(network_live_nodes(&network), 64);
    assert_int_equal(facts.alltoall_load, 8 * 56 / 7);
    network_release(&network);
}

static void assert_rings_close(const char *name, int side, int links)
{
    struct network network = opened(name, NULL);
    int *const node_of_rank =
        network_map_ranks(&network, (const int[3]){side, side, side}, network.nodes);
    for (int rank = 0; rank < network.nodes; rank++) {
        for (int stride = 1; stride < network.nodes; stride *= side) {
            const int at = rank / stride % side;
            const int next = rank + ((at + 1) % side - at) * stride;
            assert_int_equal(links_between(&network, node_of_rank[rank], node_of_rank[next]),
                             links);
        }
    }
    free(node_of_rank);
    network_release(&network);
}

TEST(a_periodic_grid_keeps_its_neighbours_on_every_network)
{
    assert_rings_close("torus:5x5x5", 5, 1);
    assert_rings_close("hypercube:9", 8, 1);
    for (int side = 2; side <= 6; side++) {
        char *const name = text_format("threequads:%d", side);
        assert_rings_close(name, side, 2); /* into one switch, and out */
        free(name);
    }
}

TEST(the_hypercube_embeds_in_three_quads_with_every_neighbour_one_switch_away)
{
    static const char *const NAMES[] = {"threequads:2", "threequads:4", "threequads:8"};
    for (size_t i = 0; i < COUNT_OF(NAMES); i++) {
        struct network network = opened(NAMES[i], NULL);
        for (int node = 0; node < network.nodes; node++) {
            for (int bit = 1; bit < network.nodes; bit *= 2)
                assert_int_equal(links_between(&network, node, node ^ bit), 2);
        }
        network_release(&network);
    }
}

TEST(three_quads_survives_any_one_switch_or_cable)
{
    struct network whole = opened("threequads:3", NULL);
    for (int part = 0; part < whole.switches + whole.cable_count; part++) {
        const int *const ends = whole.cables[larger(0, part - whole.switches)].ends;
        char *const failure = part < whole.switches
                                  ? text_format("switch%d", part)
                                  : text_format("node%d-switch%d", ends[0], ends[1] - whole.nodes);
        struct network network = opened("threequads:3", failure);
        assert_int_equal(network_live_nodes(&network), 27);
        assert_routes_are_shortest(&network);
        network_release(&network);
        free(failure);
    }
    network_release(&whole);
}

TEST(jumbled_names_and_failures_are_opened_or_explained)
{
    static const char *const PIECES[] = {"torus:",    "threequads:",
                                         "crossbar:", "hypercube:",
                                         "node",      "switch",
                                         "x",         "+",
                                         "-",         "0",
                                         "1",         "2",
                                         "3",         "99999999999999999999"};
    uint64_t seed = 2;
    int good = 0;
    for (int trial = 0; trial < 3000; trial++) {
        char texts[2][128];
        for (int i = 0; i < 2; i++) {
            char *end = stpcpy(
                texts[i], PIECES[i == 0 ? random_below(&seed, 3) : 4 + random_below(&seed, 2)]);
            for (int64_t count = random_below(&seed, 3); count >= 0; count--)
                end = stpcpy(end, PIECES[3 + random_below(&seed, COUNT_OF(PIECES) - 3)]);
        }
        struct network network;
        struct error error = {""};
        const bool is_open = network_open(&network, texts[0], texts[1], 1, &error);
        assert_true(is_open ? network_live_nodes(&network) >= 2 : error.text[0] != '\0');
        good += is_open;
        network_release(&network);
    }
    assert_true(good > 0);
}

/* Two messages share a link of a ring while work goes on, and a third goes back by itself. */
static void small_plan(const void *subject, const int *node_of_rank,
                       const struct plan_reader *reader)
{
    (void)subject, (void)node_of_rank;
    reader->start(reader->owner, 0, 1);
    reader->message(reader->owner, 0, 2, 1000);
    reader->message(reader->owner, 1, 2, 1000);
    reader->compute(reader->owner, 0, 1);
    reader->finish(reader->owner);
    reader->start(reader->owner, 1, 2);
    reader->message(reader->owner, 2, 1, 150);
    reader->finish(reader->owner);
}

TEST(a_plan_costs_its_busiest_link_with_framing_and_latency)
{
    struct network network = opened("torus:5", NULL);
    struct plan_cost cost = {0};
    plan_cost(&cost, &network, (const int[]){0, 1, 2, 3, 4}, 5,
              &(struct cost_model){0.01, 0.001, 100, 10, 0.5}, small_plan, NULL);
    assert_near(cost.seconds, (2.2 + 2 * 0.01) + (0.17 + 0.01), 1e-12);
    assert_near(cost.level_costs[0].compute_seconds, 0.5, 0);
    assert_near(cost.level_costs[0].exchange_seconds, 0.002, 1e-15);
    assert_int_equal(cost.level_costs[0].max_hops, 2);
    assert_near(cost.level_costs[1].bytes, 150, 0);
    network_release(&network);
}

int main(void)
{
    return RUN_TESTS(CASE(networks_of_64_nodes_have_their_known_facts),
                     CASE(routes_are_shortest_and_load_their_links_as_the_formula_says),
                     CASE(after_random_failures_the_routes_arrive_and_the_facts_describe_them),
                     CASE(a_leaf_takes_its_nodes_with_it_and_a_spine_leaves_its_load_to_the_others),
                     CASE(a_periodic_grid_keeps_its_neighbours_on_every_network),
                     CASE(the_hypercube_embeds_in_three_quads_with_every_neighbour_one_switch_away),
                     CASE(three_quads_survives_any_one_switch_or_cable),
                     CASE(jumbled_names_and_failures_are_opened_or_explained),
                     CASE(a_plan_costs_its_busiest_link_with_framing_and_latency));
}

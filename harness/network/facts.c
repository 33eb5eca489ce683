#include "harness/network/facts.h"

#include "common/memory.h"
#include "common/numbers.h"
#include "harness/api/parameter.h"
#include "harness/network/cuts.h"
#include "harness/network/topology.h"

#include <stdlib.h>

json_t *network_parts(const struct network *network)
{
    return json_pack(
        "{s:i, s:i, s:i, s:i, s:i}", "nodes", network->nodes, "switches", network->switches,
        "ports_per_switch", network->switches > 0 ? network_port_count(network, network->nodes) : 0,
        "ports_per_node", network_port_count(network, 0), "cables", network->cable_count);
}

int64_t network_count_alltoall_load(const struct network *network)
{
    int64_t *const loads = allocate(INT64_C(2) * network->cable_count, sizeof *loads);
    int64_t max = 0;
    for (int to = 0; to < network->nodes; to++) {
        for (int from = 0; from < network->nodes && !network->failed[to]; from++) {
            for (int at = from; at != to && !network->failed[from];) {
                const int link = network_next(network, at, to);
                max = larger(max, ++loads[link]);
                at = link_end(network, link);
            }
        }
    }
    free(loads);
    return max;
}

/* Without failures all nodes are alike, so one is enough. Sets *furthest to the node that is
 * furthest from the first live one. */
static int diameter(const struct network *network, int *first, int *furthest)
{
    int max = 0;
    *first = *furthest = -1;
    for (int from = 0; from < (network->has_failures ? network->nodes : 1); from++) {
        if (network->failed[from])
            continue;
        *first = *first < 0 ? from : *first;
        int *const distances = network_distances(network, from);
        for (int to = 0; to < network->nodes; to++) {
            *furthest = from == *first && distances[to] > max ? to : *furthest;
            max = (int)larger(max, distances[to]);
        }
        free(distances);
    }
    return network->switches > 0 ? max / 2 : max;
}

static int disjoint_routes(const struct network *network, int first, int furthest)
{
    char *const cut_sides = allocate(network_vertices(network), 1);
    int min = network->cable_count;
    cut_sides[first] = SIDE_FROM;
    for (int to = 0; to < network->nodes; to++) {
        if (to == first || network->failed[to] || (!network->has_failures && to != furthest))
            continue;
        cut_sides[to] = SIDE_TO;
        min = (int)smaller(min, network_min_cut(network, cut_sides));
        cut_sides[to] = SIDE_NONE;
    }
    free(cut_sides);
    return min;
}

/* The halves are the live nodes in the order of one coordinate, and then of their numbers. */
static int bisection(const struct network *network)
{
    char *const cut_sides = allocate(network_vertices(network), 1);
    int min = network->cable_count;
    for (int dimension = 0; dimension < network->dimensions; dimension++) {
        const int size = network->sizes[dimension];
        int *const places = allocate(size + 1, sizeof *places);
        for (int node = 0; node < network->nodes; node++)
            places[coordinates_of(network, node)[dimension] + 1] += !network->failed[node];
        for (int i = 0; i < size; i++)
            places[i + 1] += places[i];
        for (int node = 0; node < network->nodes; node++) {
            if (!network->failed[node])
                cut_sides[node] =
                    places[coordinates_of(network, node)[dimension]]++ < places[size] / 2
                        ? SIDE_FROM
                        : SIDE_TO;
        }
        free(places);
        min = (int)smaller(min, network_min_cut(network, cut_sides));
    }
    free(cut_sides);
    return min;
}

json_t *network_facts(const struct network *network)
{
    json_t *const facts = network_parts(network);
    int first = 0;
    int furthest = 0;
    entry_set_integer(facts, "diameter", diameter(network, &first, &furthest));
    entry_set_integer(facts, "alltoall_load",
                      network->has_failures ? network_count_alltoall_load(network)
                                            : network->topology->alltoall_load(network));
    entry_set_integer(facts, "bisection", bisection(network));
    entry_set_integer(facts, "disjoint_routes", disjoint_routes(network, first, furthest));
    return facts;
}

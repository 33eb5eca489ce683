#include "harness/network/facts.h"

#include "common/memory.h"
#include "common/numbers.h"
#include "harness/network/route_tree.h"
#include "harness/network/topology.h"

#include <stdlib.h>

struct network_parts network_parts(const struct network *network)
{
    int max_ports = 0;
    for (int vertex = network->nodes; vertex < network_vertices(network); vertex++)
        max_ports = (int)larger(max_ports, network_port_count(network, vertex));
    return (struct network_parts){.nodes = network->nodes,
                                  .switches = network->switches,
                                  .ports_per_switch = max_ports,
                                  .switch_ports = 2 * network->cable_count -
                                                  network->first_port[network->nodes],
                                  .ports_per_node = network_port_count(network, 0),
                                  .cables = network->cable_count};
}

struct survey {
    int diameter;
    int furthest; /* from node 0 */
    int64_t load; /* on the busiest link */
};

/* Follows the routes from all live nodes to the nodes before `end`. */
static struct survey survey_routes(const struct network *network, int end)
{
    struct survey survey = {0};
    double *const loads = allocate(INT64_C(2) * network->cable_count, sizeof *loads);
    int *const lengths = allocate(network_vertices(network), sizeof *lengths);
    struct route_tree tree = route_tree_of(network);
    for (int to = 0; to < end; to++) {
        route_tree_aim(&tree, to);
        for (int from = 0; from < network->nodes && !network->failed[to]; from++) {
            if (!network->failed[from])
                route_tree_add(&tree, from, 1);
        }
        lengths[to] = 0;
        for (const int *vertex = tree.order; vertex < tree.order + tree.count; vertex++) {
            lengths[*vertex] = lengths[tree.branches[*vertex].next] +
                               (network->switches == 0 || *vertex >= network->nodes);
            if (*vertex >= network->nodes || lengths[*vertex] <= survey.diameter)
                continue;
            survey.diameter = lengths[*vertex];
            survey.furthest = to == 0 ? *vertex : survey.furthest;
        }
        route_tree_drain(&tree, loads);
    }
    for (int link = 0; link < 2 * network->cable_count; link++)
        survey.load = larger(survey.load, (int64_t)loads[link]);
    route_tree_release(&tree);
    free(lengths);
    free(loads);
    return survey;
}

static int disjoint_routes(const struct network *network, int furthest)
{
    char *const cut_sides = allocate(network_vertices(network), 1);
    cut_sides[0] = SIDE_FROM;
    cut_sides[furthest] = SIDE_TO;
    const int routes = network_min_cut(network, cut_sides);
    free(cut_sides);
    return routes;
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

struct network_facts network_facts(const struct network *network)
{
    const struct topology *const topology = network->topology;
    const bool whole = !network->has_failures;
    const struct survey survey = survey_routes(network, whole ? 1 : network->nodes);
    return (struct network_facts){
        .parts = network_parts(network),
        .diameter =
            whole && topology->diameter != NULL ? topology->diameter(network) : survey.diameter,
        .alltoall_load = whole ? topology->alltoall_load(network) : survey.load,
        .bisection = bisection(network),
        .disjoint_routes =
            whole ? disjoint_routes(network, survey.furthest) : network_connectivity(network)};
}

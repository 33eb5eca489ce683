/* Shortest routes, for a network with failures or without a routing function of its own. */
#include "harness/network/network.h"

#include "common/memory.h"
#include "harness/network/route_tree.h"

#include <stdlib.h>
#include <string.h>

/* The routes to one destination. */
struct search {
    const struct network *network;
    int destination;
    int *distance; /* by vertex, in links; -1 where there is no route */
    int *order;    /* the vertices that have one, the nearest first */
    double *load;  /* by link, over all destinations so far */
    int *table;
};

static bool may_lead_to(const struct search *it, int vertex)
{
    return vertex == it->destination || vertex >= it->network->nodes || it->network->nodes_relay;
}

static int measure_distances(struct search *it)
{
    const struct network *const network = it->network;
    for (int vertex = 0; vertex < network_vertices(network); vertex++) {
        it->distance[vertex] = vertex == it->destination ? 0 : -1;
    }
    int reached = 0;
    it->order[reached++] = it->destination;
    for (int next = 0; next < reached; next++) {
        const int vertex = it->order[next];
        for (int port = network->first_port[vertex];
             may_lead_to(it, vertex) && port < network->first_port[vertex + 1]; port++) {
            const int link = network->ports[port];
            const int other = link_end(network, link);
            if (network->cables[link / 2].failed || it->distance[other] >= 0)
                continue;
            it->distance[other] = it->distance[vertex] + 1;
            it->order[reached++] = other;
        }
    }
    return reached;
}

int *network_distances(const struct network *network, int node)
{
    struct search it = {network, node, allocate(network_vertices(network), sizeof(int)),
                        .order = allocate(network_vertices(network), sizeof(int))};
    measure_distances(&it);
    free(it.order);
    return it.distance;
}

static int *routes_to(const struct search *it)
{
    return it->table + (int64_t)it->destination * network_vertices(it->network);
}

/* Adds `count` messages to the route that starts with a link. Returns its cost, in which busy links
 * weigh far more than others. */
static double follow(const struct search *it, int link, int count)
{
    double cost = 0;
    for (; link >= 0; link = routes_to(it)[link_end(it->network, link)]) {
        const double load = it->load[link] += count;
        cost += load * load * load * load;
    }
    return cost;
}

static int cheapest_link(const struct search *it, int vertex)
{
    const struct network *const network = it->network;
    int best = -1;
    for (int port = network->first_port[vertex]; port < network->first_port[vertex + 1]; port++) {
        const int link = network->ports[port];
        const int other = link_end(network, link);
        if (!network->cables[link / 2].failed && it->distance[other] == it->distance[vertex] - 1 &&
            may_lead_to(it, other) && (best < 0 || follow(it, link, 0) < follow(it, best, 0)))
            best = link;
    }
    return best;
}

/* Copies the topology's own routes to the destination, where they cross nothing that has failed. */
static void keep_unbroken_routes(const struct search *it, struct route_tree *tree)
{
    const struct network *const network = it->network;
    int *const routes = routes_to(it);
    route_tree_aim(tree, it->destination);
    for (int vertex = 0; vertex < network_vertices(network); vertex++)
        route_tree_add(tree, vertex, 0);
    for (const int *vertex = tree->order; vertex < tree->order + tree->count; vertex++) {
        struct branch *const branch = &tree->branches[*vertex];
        if (network->cables[branch->link / 2].failed ||
            (branch->next != it->destination && routes[branch->next] < 0))
            continue;
        routes[*vertex] = branch->link;
        branch->weight = *vertex < network->nodes;
    }
    route_tree_drain(tree, it->load);
}

static void mend_route(const struct search *it, int vertex)
{
    int *const next = &routes_to(it)[vertex];
    if (*next >= 0)
        return;
    *next = cheapest_link(it, vertex);
    follow(it, *next, vertex < it->network->nodes);
}

/* Nodes with one port have no choice, so their load counts before the next switch chooses. */
static void mend_routes(struct search *it)
{
    const struct network *const network = it->network;
    const int reached = measure_distances(it);
    for (const int *vertex = it->order + 1; vertex < it->order + reached; vertex++) {
        if (routes_to(it)[*vertex] >= 0)
            continue;
        mend_route(it, *vertex);
        for (int port = network->first_port[*vertex]; port < network->first_port[*vertex + 1];
             port++) {
            const int other = link_end(network, network->ports[port]);
            if (network_port_count(network, other) == 1 &&
                it->distance[other] > it->distance[*vertex])
                mend_route(it, other);
        }
    }
}

/* The routes that nothing has broken are laid first, and the others then go where there is room. */
void network_find_routes(struct network *network)
{
    const int vertices = network_vertices(network);
    struct search it = {network,
                        0,
                        allocate(vertices, sizeof(int)),
                        allocate(vertices, sizeof(int)),
                        allocate(2 * (int64_t)network->cable_count + 1, sizeof(double)),
                        allocate((int64_t)network->nodes * vertices, sizeof(int))};
    memset(it.table, -1, (size_t)network->nodes * (size_t)vertices * sizeof(int));
    struct route_tree tree = route_tree_of(network);
    for (; network->topology != NULL && it.destination < network->nodes; it.destination++)
        keep_unbroken_routes(&it, &tree);
    for (it.destination = 0; it.destination < network->nodes; it.destination++)
        mend_routes(&it);
    network->table = it.table;
    route_tree_release(&tree);
    free(it.distance);
    free(it.order);
    free(it.load);
}

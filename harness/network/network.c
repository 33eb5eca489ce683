#include "harness/network/network.h"

#include "common/memory.h"

#include <stdlib.h>

void network_add_cable(struct network *network, int from, int to, double rate)
{
    network->cables = grow(network->cables, network->cable_count, sizeof *network->cables);
    network->cables[network->cable_count++] = (struct cable){{from, to}, rate, false};
}

void network_index(struct network *network)
{
    const int vertices = network_vertices(network);
    const int links = 2 * network->cable_count;
    network->first_port = allocate(vertices + 2, sizeof(int));
    network->ports = allocate(links + 1, sizeof(int));
    network->failed = allocate(vertices, sizeof(bool));
    for (int link = 0; link < links; link++)
        network->first_port[link_start(network, link) + 2]++;
    for (int vertex = 0; vertex < vertices; vertex++)
        network->first_port[vertex + 2] += network->first_port[vertex + 1];
    for (int link = 0; link < links; link++)
        network->ports[network->first_port[link_start(network, link) + 1]++] = link;
}

/* The routes to one destination. */
struct search {
    const struct network *network;
    int destination;
    int *distance; /* by vertex, in links; -1 where there is no route */
    int *order;    /* the vertices that have one, the nearest first */
    int64_t *flow; /* by vertex: the nodes whose routes pass it */
    int64_t *load; /* by link, over all destinations so far */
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
        it->flow[vertex] = vertex < network->nodes;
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

static int least_loaded_link(const struct search *it, int vertex)
{
    const struct network *const network = it->network;
    int best = -1;
    for (int port = network->first_port[vertex]; port < network->first_port[vertex + 1]; port++) {
        const int link = network->ports[port];
        const int other = link_end(network, link);
        if (!network->cables[link / 2].failed && it->distance[other] == it->distance[vertex] - 1 &&
            may_lead_to(it, other) && (best < 0 || it->load[link] < it->load[best]))
            best = link;
    }
    return best;
}

void network_find_routes(struct network *network)
{
    const int vertices = network_vertices(network);
    struct search it = {network,
                        0,
                        allocate(vertices, sizeof(int)),
                        allocate(vertices, sizeof(int)),
                        allocate(vertices, sizeof(int64_t)),
                        allocate(2 * (int64_t)network->cable_count + 1, sizeof(int64_t))};
    network->table = allocate((int64_t)network->nodes * vertices, sizeof(int));
    for (; it.destination < network->nodes; it.destination++) {
        int *const next = network->table + (int64_t)it.destination * vertices;
        for (int vertex = 0; vertex < vertices; vertex++)
            next[vertex] = -1;
        for (int place = measure_distances(&it) - 1; place > 0; place--) {
            const int vertex = it.order[place];
            next[vertex] = least_loaded_link(&it, vertex);
            it.load[next[vertex]] += it.flow[vertex];
            it.flow[link_end(network, next[vertex])] += it.flow[vertex];
        }
    }
    free(it.distance);
    free(it.order);
    free(it.flow);
    free(it.load);
}

int network_next(const struct network *network, int vertex, int destination)
{
    return network->table[(int64_t)destination * network_vertices(network) + vertex];
}

void network_release(struct network *network)
{
    free(network->cables);
    free(network->first_port);
    free(network->ports);
    free(network->failed);
    free(network->table);
    *network = (struct network){0};
}

/* Maximum flows, where each cable carries one unit in either direction. */
#include "harness/network/network.h"

#include "common/memory.h"

#include <stdlib.h>

struct flow {
    const struct network *network;
    const char *sides;
    int *carried; /* by link; the opposite link has the negative */
    int *levels, *next_port, *stack;
};

static bool has_room(const struct flow *it, int link)
{
    return !it->network->cables[link / 2].failed && it->carried[link] < 1;
}

static void find_levels(const struct flow *it)
{
    const struct network *const network = it->network;
    int reached = 0;
    for (int vertex = 0; vertex < network_vertices(network); vertex++) {
        it->next_port[vertex] = network->first_port[vertex];
        it->levels[vertex] = it->sides[vertex] == SIDE_FROM ? 0 : -1;
        if (it->sides[vertex] == SIDE_FROM)
            it->stack[reached++] = vertex;
    }
    for (int next = 0; next < reached; next++) {
        const int vertex = it->stack[next];
        for (int port = network->first_port[vertex];
             it->sides[vertex] != SIDE_TO && port < network->first_port[vertex + 1]; port++) {
            const int other = link_end(network, network->ports[port]);
            if (it->levels[other] >= 0 || !has_room(it, network->ports[port]))
                continue;
            it->levels[other] = it->levels[vertex] + 1;
            it->stack[reached++] = other;
        }
    }
}

/* Sends one more unit along rising levels. The stack holds the links of the path so far. */
static bool push_from(const struct flow *it, int vertex)
{
    const struct network *const network = it->network;
    int length = 0;
    while (it->sides[vertex] != SIDE_TO) {
        if (it->next_port[vertex] == network->first_port[vertex + 1]) {
            if (length == 0)
                return false;
            vertex = link_start(network, it->stack[--length]);
            it->next_port[vertex]++;
            continue;
        }
        const int link = network->ports[it->next_port[vertex]];
        if (has_room(it, link) && it->levels[link_end(network, link)] == it->levels[vertex] + 1) {
            it->stack[length++] = link;
            vertex = link_end(network, link);
        } else {
            it->next_port[vertex]++;
        }
    }
    while (length-- > 0) {
        it->carried[it->stack[length]]++;
        it->carried[it->stack[length] ^ 1]--;
    }
    return true;
}

/* Dinic's algorithm. */
int network_min_cut(const struct network *network, const char *sides)
{
    const int vertices = network_vertices(network);
    const struct flow it = {network,
                            sides,
                            allocate(INT64_C(2) * network->cable_count, sizeof(int)),
                            allocate(vertices, sizeof(int)),
                            allocate(vertices, sizeof(int)),
                            allocate(vertices, sizeof(int))};
    int total = 0;
    for (int before = -1; total > before;) {
        before = total;
        find_levels(&it);
        for (int vertex = 0; vertex < vertices; vertex++) {
            while (sides[vertex] == SIDE_FROM && push_from(&it, vertex))
                total++;
        }
    }
    free(it.carried);
    free(it.levels);
    free(it.next_port);
    free(it.stack);
    return total;
}

struct path_search {
    const struct network *network;
    int *carried;        /* by link */
    bool *is_sink;       /* by vertex, as are the next two */
    int *seen, *came_by; /* the last search that reached it, and over which link */
    int *queue;
    int searches;
};

/* Sends one more unit from a vertex to the nearest sink. */
static bool push_to_sink(struct path_search *it, int source)
{
    const struct network *const network = it->network;
    int reached = 0;
    it->seen[it->queue[reached++] = source] = ++it->searches;
    for (int next = 0; next < reached; next++) {
        const int vertex = it->queue[next];
        for (int port = network->first_port[vertex]; port < network->first_port[vertex + 1];
             port++) {
            const int link = network->ports[port];
            const int other = link_end(network, link);
            if (network->cables[link / 2].failed || it->carried[link] > 0 ||
                it->seen[other] == it->searches)
                continue;
            it->seen[it->queue[reached++] = other] = it->searches;
            it->came_by[other] = link;
            if (!it->is_sink[other])
                continue;
            for (int at = other; at != source; at = link_start(network, it->came_by[at])) {
                it->carried[it->came_by[at]]++;
                it->carried[it->came_by[at] ^ 1]--;
            }
            return true;
        }
    }
    return false;
}

/* The smallest cut parts some node from all the nodes before it, so each node in turn sends to
 * those, which are mostly near. Earlier flows may stay, since they run from sink to sink. */
int network_connectivity(const struct network *network)
{
    const int vertices = network_vertices(network);
    struct path_search it = {network,
                             allocate(INT64_C(2) * network->cable_count, sizeof(int)),
                             allocate(vertices, sizeof(bool)),
                             allocate(vertices, sizeof(int)),
                             allocate(vertices, sizeof(int)),
                             .queue = allocate(vertices, sizeof(int))};
    int min = network->cable_count;
    for (int node = 0, sinks = 0; node < network->nodes; node++) {
        if (network->failed[node])
            continue;
        int routes = sinks++ > 0 ? 0 : min;
        while (routes < min && push_to_sink(&it, node))
            routes++;
        min = routes;
        it.is_sink[node] = true;
    }
    free(it.carried);
    free(it.is_sink);
    free(it.seen);
    free(it.came_by);
    free(it.queue);
    return min;
}

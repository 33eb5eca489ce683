/* A dragonfly: the routers of a group are all cabled to each other, and every two groups are joined
 * by `width` global cables. A group's global ports are numbered by how many groups further on they
 * lead, and are dealt out to its routers in turn, so all groups are alike. Node i has cable i. */
#include "harness/network/topology.h"

#include "common/memory.h"
#include "common/numbers.h"

#include <stdlib.h>

enum { PLACE, ROUTER, GROUP }; /* a node's coordinates */

static int64_t measure(struct network *network, const int64_t *numbers, int count)
{
    const int64_t groups = numbers[0];
    const int64_t routers = numbers[1];
    network->dimensions = 3;
    network->sizes[GROUP] = (int)groups;
    network->sizes[ROUTER] = (int)routers;
    network->sizes[PLACE] = (int)numbers[2];
    network->width = count > 3 ? (int)numbers[3] : 1;
    return groups * (routers * (routers - 1) + (groups - 1) * network->width) / 2;
}

/* A group's links to other routers have slots in `steps`: the local links, then the global ones. */
static int local_slot(const struct network *network, int from, int to)
{
    return from * network->sizes[ROUTER] + to;
}

static int global_slot(const struct network *network, int port)
{
    return local_slot(network, network->sizes[ROUTER], port);
}

static int slot_count(const struct network *network)
{
    return global_slot(network, (network->sizes[GROUP] - 1) * network->width);
}

static int *link_in(const struct network *network, int group, int slot)
{
    return &network->steps[(int64_t)group * slot_count(network) + slot];
}

struct end {
    int group, router, slot;
};

static struct end global_end(const struct network *network, int group, int ahead, int cable)
{
    const int port = (ahead - 1) * network->width + cable;
    return (struct end){group, port % network->sizes[ROUTER], global_slot(network, port)};
}

static void join(struct network *network, struct end from, struct end to, double rate)
{
    const int routers = network->sizes[ROUTER];
    *link_in(network, from.group, from.slot) = 2 * network->cable_count;
    *link_in(network, to.group, to.slot) = 2 * network->cable_count + 1;
    network_add_cable(network, network->nodes + from.group * routers + from.router,
                      network->nodes + to.group * routers + to.router, rate);
}

static void wire(struct network *network, double rate)
{
    const int groups = network->sizes[GROUP];
    const int routers = network->sizes[ROUTER];
    network->switches = groups * routers;
    network->steps = allocate((int64_t)groups * slot_count(network), sizeof(int));
    for (int node = 0; node < network->nodes; node++)
        network_add_cable(network, node, network->nodes + node / network->sizes[PLACE], rate);
    for (int group = 0; group < groups; group++) {
        for (int from = 0; from < routers; from++) {
            for (int to = from + 1; to < routers; to++)
                join(network, (struct end){group, from, local_slot(network, from, to)},
                     (struct end){group, to, local_slot(network, to, from)}, rate);
        }
        for (int ahead = 1; group + ahead < groups; ahead++) {
            for (int cable = 0; cable < network->width; cable++)
                join(network, global_end(network, group, ahead, cable),
                     global_end(network, group + ahead, groups - ahead, cable), rate);
        }
    }
}

/* Minimal routing: to a router with a cable to the destination's group, over that cable, and on to
 * the destination's router. The destination chooses among the router's own cables to that group, or
 * among the group's if it has none. Returns -1 at the destination's router. */
static int next_slot(const struct network *network, int group, int router, int destination)
{
    const int *const there = coordinates_of(network, destination);
    if (group == there[GROUP])
        return router == there[ROUTER] ? -1 : local_slot(network, router, there[ROUTER]);
    const int routers = network->sizes[ROUTER];
    const int ahead = there[GROUP] - group + (there[GROUP] < group ? network->sizes[GROUP] : 0);
    const int choice = there[ROUTER] * network->sizes[PLACE] + there[PLACE];
    const int own = (router + routers - global_end(network, group, ahead, 0).router) % routers;
    if (own >= network->width)
        return local_slot(network, router,
                          global_end(network, group, ahead, choice % network->width).router);
    const int owned = (int)divide_up(network->width - own, routers);
    return global_end(network, group, ahead, own + choice % owned * routers).slot;
}

static int next(const struct network *network, int vertex, int destination)
{
    const int number = vertex - network->nodes;
    if (number < 0)
        return 2 * vertex;
    const int group = number / network->sizes[ROUTER];
    const int slot = next_slot(network, group, number % network->sizes[ROUTER], destination);
    return slot < 0 ? 2 * destination + 1 : *link_in(network, group, slot);
}

/* Since all groups are alike, a link carries what the links in its slot carry, all together, to the
 * first group. */
static int64_t alltoall_load(const struct network *network)
{
    const int routers = network->sizes[ROUTER];
    int64_t *const loads = allocate(slot_count(network), sizeof *loads);
    int64_t max = network->nodes - 1;
    for (int to = 0; to < routers * network->sizes[PLACE]; to++) {
        for (int from = 0; from < network->switches; from++) {
            for (int at = from, slot;
                 (slot = next_slot(network, at / routers, at % routers, to)) >= 0;) {
                max = larger(max, loads[slot] += network->sizes[PLACE]);
                at = link_end(network, *link_in(network, at / routers, slot)) - network->nodes;
            }
        }
    }
    free(loads);
    return max;
}

/* Some route takes both local links, unless every router has a cable to every other group. */
static int diameter(const struct network *network)
{
    const int routers = network->sizes[ROUTER];
    if (network->sizes[GROUP] == 1)
        return routers > 1 ? 2 : 1;
    return network->width < routers ? 4 : routers > 1 ? 3 : 2;
}

const struct topology dragonfly_topology = {.name = "dragonfly",
                                            .form = "dragonfly:GROUPSxROUTERSxNODES[xCABLES]",
                                            .min_numbers = 3,
                                            .max_numbers = 4,
                                            .measure = measure,
                                            .wire = wire,
                                            .next = next,
                                            .alltoall_load = alltoall_load,
                                            .diameter = diameter};

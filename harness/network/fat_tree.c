/* A fat tree of two levels: every leaf switch has its nodes, and one cable to each spine switch.
 * The leaves are the first switches. Node i has cable i, and the leaves' cables follow, leaf by
 * leaf. */
#include "harness/network/topology.h"

#include "common/numbers.h"

enum { PLACE, LEAF }; /* a node's coordinates */

static int64_t measure(struct network *network, const int64_t *numbers, int count)
{
    (void)count;
    network->dimensions = 2;
    network->sizes[LEAF] = (int)numbers[0];
    network->sizes[PLACE] = (int)numbers[1];
    network->width = (int)numbers[2];
    return numbers[0] * numbers[2];
}

static void wire(struct network *network, double rate)
{
    const int leaves = network->sizes[LEAF];
    network->switches = leaves + network->width;
    for (int node = 0; node < network->nodes; node++)
        network_add_cable(network, node, network->nodes + coordinates_of(network, node)[LEAF],
                          rate);
    for (int leaf = 0; leaf < leaves; leaf++) {
        for (int spine = 0; spine < network->width; spine++)
            network_add_cable(network, network->nodes + leaf, network->nodes + leaves + spine,
                              rate);
    }
}

static int link_up(const struct network *network, int leaf, int spine)
{
    return 2 * (network->nodes + leaf * network->width + spine);
}

/* The spine is the destination modulo the number of spines, which is known as d-mod-k routing. */
static int next(const struct network *network, int vertex, int destination)
{
    const int number = vertex - network->nodes;
    if (number < 0)
        return 2 * vertex;
    const int leaf = coordinates_of(network, destination)[LEAF];
    if (number >= network->sizes[LEAF])
        return link_up(network, leaf, number - network->sizes[LEAF]) + 1;
    return number == leaf ? 2 * destination + 1
                          : link_up(network, number, destination % network->width);
}

/* How many of the nodes before `end` are reached through this spine. */
static int64_t served(const struct network *network, int spine, int64_t end)
{
    return (end + network->width - 1 - spine) / network->width;
}

static int64_t alltoall_load(const struct network *network)
{
    const int64_t on_leaf = network->sizes[PLACE];
    int64_t max = network->nodes - 1;
    for (int64_t first = 0; first < network->nodes; first += on_leaf) {
        for (int spine = 0; spine < network->width; spine++) {
            const int64_t here =
                served(network, spine, first + on_leaf) - served(network, spine, first);
            const int64_t up = on_leaf * (served(network, spine, network->nodes) - here);
            max = larger(max, larger(up, here * (network->nodes - on_leaf)));
        }
    }
    return max;
}

const struct topology fat_tree_topology = {.name = "fattree",
                                           .form = "fattree:LEAVESxNODESxSPINES",
                                           .min_numbers = 3,
                                           .max_numbers = 3,
                                           .measure = measure,
                                           .wire = wire,
                                           .next = next,
                                           .alltoall_load = alltoall_load};

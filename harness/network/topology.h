/* The kinds of network that have a name, and what their definitions share. */
#ifndef HARNESS_NETWORK_TOPOLOGY_H
#define HARNESS_NETWORK_TOPOLOGY_H

#include "harness/network/network.h"

extern const struct topology crossbar_topology;
extern const struct topology torus_topology;
extern const struct topology hypercube_topology;
extern const struct topology threequads_topology;
extern const struct topology fat_tree_topology;
extern const struct topology dragonfly_topology;

static inline const int *coordinates_of(const struct network *network, int node)
{
    return network->coordinates + (int64_t)node * network->dimensions;
}

/* For `place`: lays the grid's axes along three dimensions that are long enough. */
int place_in_box(const struct network *network, const int sides[3], const int point[3]);

#endif

/* A kind of network: its wiring and its routes while nothing has failed. Every node of one is
 * placed like every other. A node's number is its coordinates, the first running fastest. */
#ifndef HARNESS_NETWORK_TOPOLOGY_H
#define HARNESS_NETWORK_TOPOLOGY_H

#include "harness/network/network.h"

struct topology {
    const char *name;
    const char *form; /* how it is written */
    int max_numbers;  /* after the colon */
    /* Sets the dimensions and their sizes from those numbers. */
    void (*measure)(struct network *network, const int64_t *numbers, int count);
    void (*wire)(struct network *network, double rate);
    int (*next)(const struct network *network, int vertex, int destination);
    /* What counting all routes would give, which takes too long on a large network. */
    int64_t (*alltoall_load)(const struct network *network);
    /* Optional: the node of a point of a process grid, or -1 if this grid has no place of its own.
     */
    int (*place)(const struct network *network, const int sides[3], const int point[3]);
};

extern const struct topology crossbar_topology;
extern const struct topology torus_topology;
extern const struct topology hypercube_topology;
extern const struct topology threequads_topology;

static inline const int *coordinates_of(const struct network *network, int node)
{
    return network->coordinates + (int64_t)node * network->dimensions;
}

/* For `place`: lays the grid's axes along three dimensions that are long enough. */
int place_in_box(const struct network *network, const int sides[3], const int point[3]);

#endif

/* Deals the nodes at random into those that measure and those that congest. */
#ifndef KERNELS_CONGESTION_ROLES_H
#define KERNELS_CONGESTION_ROLES_H

#include <stdint.h>

/* The four congestors come first. */
enum node_role { NODE_ALLTOALL, NODE_INCAST, NODE_PUT_INCAST, NODE_GET_BROADCAST, NODE_CANARY };

enum { CONGESTORS = NODE_CANARY, MIN_CONGESTION_NODES = 2 * (CONGESTORS + 1) };

/* The numbers below `count` in a random order, for the caller to free. */
int *shuffled_numbers(int count, uint64_t seed);
/* The role of the node at a place in the shuffled order. A fifth, rounded up, are canaries. */
enum node_role role_at(int place, int nodes);

#endif

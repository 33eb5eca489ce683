/* Which node of a network each rank gets. */
#ifndef HARNESS_NETWORK_RANK_MAPPING_H
#define HARNESS_NETWORK_RANK_MAPPING_H

#include "harness/network/network.h"

/* Spreads a process grid, whose first axis runs fastest, over `nodes` live nodes. With a rank a
 * node and no failed node, neighbours in the grid become neighbours in the network wherever the
 * grid fits. Otherwise ranks fill the nodes in order. The caller frees the list. */
int *network_map_ranks(const struct network *network, const int sides[3], int nodes);

#endif

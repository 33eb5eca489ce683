/* Shortest routes, for a network with failures or without a routing function of its own. */
#ifndef HARNESS_NETWORK_ROUTING_H
#define HARNESS_NETWORK_ROUTING_H

#include "harness/network/network.h"

/* In links, by vertex; -1 where there is no route. The caller frees the list. */
int *network_distances(const struct network *network, int node);
/* Replaces the routes that a failure has broken by shortest ones, over the least loaded links. */
void network_find_routes(struct network *network);

#endif

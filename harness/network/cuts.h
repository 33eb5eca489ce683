/* How many cables must be cut to part two sets of nodes, which is also how many routes between them
 * share no cable. */
#ifndef HARNESS_NETWORK_CUTS_H
#define HARNESS_NETWORK_CUTS_H

#include "harness/network/network.h"

enum cut_side { SIDE_NONE, SIDE_FROM, SIDE_TO };

/* `sides` says for each vertex on which side of the cut it must lie. */
int network_min_cut(const struct network *network, const char *sides);
/* The fewest cables whose loss parts any two live nodes. */
int network_connectivity(const struct network *network);

#endif

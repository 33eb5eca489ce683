/* How many cables must be cut to part two sets of nodes, which is also how many routes between them
 * share no cable. */
#ifndef HARNESS_NETWORK_CUTS_H
#define HARNESS_NETWORK_CUTS_H

#include "harness/network/network.h"

enum camp { CAMP_NONE, CAMP_FROM, CAMP_TO };

/* `camps` has an enum camp for each vertex. */
int network_min_cut(const struct network *network, const char *camps);

#endif

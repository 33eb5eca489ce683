/* What can be said of a named network without running anything on it. docs/networks.md defines
 * each. */
#ifndef HARNESS_NETWORK_FACTS_H
#define HARNESS_NETWORK_FACTS_H

#include "harness/network/network.h"

#include <jansson.h>

/* nodes, switches, cables, ports_per_switch (of the largest), switch_ports and ports_per_node, as
 * built. */
json_t *network_parts(const struct network *network);
/* Adds the diameter, alltoall_load, bisection and disjoint_routes, with any failures counted. */
json_t *network_facts(const struct network *network);

#endif

/* What can be said of a named network without running anything on it. docs/networks.md defines
 * each. */
#ifndef HARNESS_NETWORK_FACTS_H
#define HARNESS_NETWORK_FACTS_H

#include "harness/api/findings.h"
#include "harness/network/network.h"

/* All but the parts count any failures. */
struct network_facts {
    struct network_parts parts;
    int diameter;
    int64_t alltoall_load;
    int bisection, disjoint_routes;
};

/* `ports_per_switch` is that of the largest. */
struct network_parts network_parts(const struct network *network);
struct network_facts network_facts(const struct network *network);

#endif

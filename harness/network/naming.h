/* Networks by name, with the parts that have failed. */
#ifndef HARNESS_NETWORK_NAMING_H
#define HARNESS_NETWORK_NAMING_H

#include "harness/network/network.h"

#define MAX_NETWORK_NODES (1 << 17)
#define MAX_NODES_WITH_FAILURES 4096

/* Both take lower case. Failures are `none`, or parts joined by '+': node5, switch2, or a cable by
 * its ends, as in node0-node1. */
bool network_name_is_valid(const char *name, struct error *error);
bool network_failures_are_valid(const char *failures, struct error *error);

/* `failures` may be NULL. Refuses failures that cut the network in two. With any, call
 * network_find_routes before asking for a route. Release the network either way. */
bool network_open(struct network *network, const char *name, const char *failures, double rate,
                  struct error *error);

struct vertex_name {
    char text[24];
};

struct vertex_name network_vertex_name(const struct network *network, int vertex);

#endif

/* The bridge's testbed: two networks, with the gateways' nodes as the only ones on both. */
#ifndef BENCHMARKS_BRIDGE_TESTBED_H
#define BENCHMARKS_BRIDGE_TESTBED_H

#include "harness/api/benchmark.h"

enum { SOURCE, GATEWAY, SINK };
enum { NEAR, FAR, LEGS };

extern const char *const LEG_NAMES[LEGS];

bool bridge_shares_memory(const json_t *params, int job);
void bridge_wire(const json_t *params, struct network *network, int *node_of_rank);

#endif

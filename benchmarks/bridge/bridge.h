/* The parts of the benchmark `bridge`. */
#ifndef BENCHMARKS_BRIDGE_BRIDGE_H
#define BENCHMARKS_BRIDGE_BRIDGE_H

#include "harness/api/benchmark.h"

enum { SOURCE, GATEWAY, SINK };
enum { NEAR, FAR, LEGS };

extern const char *const LEG_NAMES[LEGS];

/* Whether the job shares memory with the one before it. */
bool bridge_shares_memory(const struct params *params, int job);
/* Builds the testbed: two networks, with the gateways' nodes as the only ones on both. */
void bridge_wire(const struct params *params, struct network *network, int *node_of_rank);

/* Draws the path through a gateway, beside each of its legs alone and 99% of the slower leg. */
bool legs_figure_draw(const struct plot_context *plot, const struct benchmark *benchmark,
                      struct error *error);

#endif

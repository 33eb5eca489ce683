/* The parts of the benchmark `bridge`. */
#ifndef BENCHMARKS_BRIDGE_BRIDGE_H
#define BENCHMARKS_BRIDGE_BRIDGE_H

#include "benchmarks/bridge/leg.h"

/* Builds the testbed: two networks, with the gateways' nodes as the only ones on both. */
void bridge_wire(const struct params *params, struct network *network, int *node_of_rank);

/* Draws the path through a gateway, beside each of its legs alone and 99% of the slower leg. */
bool legs_figure_draw(const struct plot_context *plot, const struct benchmark *benchmark,
                      struct error *error);

#endif

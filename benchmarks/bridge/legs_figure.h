/* The bridge's own figure: the path through a gateway, beside each of its legs alone and 99% of
 * the slower leg. */
#ifndef BENCHMARKS_BRIDGE_LEGS_FIGURE_H
#define BENCHMARKS_BRIDGE_LEGS_FIGURE_H

#include "harness/api/benchmark.h"

bool legs_figure_draw(const struct plot_context *plot, const struct benchmark *benchmark,
                      struct error *error);

#endif

#ifndef BENCHMARKS_CONGESTION_IMPACT_FIGURE_H
#define BENCHMARKS_CONGESTION_IMPACT_FIGURE_H

#include "harness/api/benchmark.h"

/* Draws NAME-impact for each case: a bar for the mean and for the tail of each test. */
bool impact_figure_draw(const struct plot_context *plot, const struct benchmark *benchmark,
                        struct error *error);

#endif

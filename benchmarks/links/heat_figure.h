/* The bandwidth of every path, as a heat map. Past 64 nodes a cell stands for several paths and
 * shows the slowest of them, so that one bad path stays visible. */
#ifndef BENCHMARKS_LINKS_HEAT_FIGURE_H
#define BENCHMARKS_LINKS_HEAT_FIGURE_H

#include "harness/api/benchmark.h"

bool heat_figure_draw(const struct plot_context *plot, const struct benchmark *benchmark,
                      struct error *error);

#endif

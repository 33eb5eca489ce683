/* The kinds of figure that every benchmark gets, each in the file of its name. A function draws
 * nothing, and succeeds, where it has nothing to show. */
#ifndef HARNESS_OUTPUT_FIGURES_KINDS_H
#define HARNESS_OUTPUT_FIGURES_KINDS_H

#include "harness/output/figures/figure.h"

/* One figure for all benchmarks. */
bool figure_overview(const struct plot_context *plot, struct error *error);
bool figure_roofline(const struct plot_context *plot, struct error *error);
bool figure_time_split(const struct plot_context *plot, struct error *error);
bool figure_counters(const struct plot_context *plot, struct error *error);

/* Figures of one benchmark. */
bool figure_throughput(const struct plot_context *plot, const struct benchmark *benchmark,
                       struct error *error);
bool figure_history(const struct plot_context *plot, const struct benchmark *benchmark,
                    struct error *error);
bool figure_scaling(const struct plot_context *plot, const struct benchmark *benchmark,
                    struct error *error);
bool figure_levels(const struct plot_context *plot, const struct benchmark *benchmark,
                   struct error *error);
bool figure_networks(const struct plot_context *plot, const struct benchmark *benchmark,
                     struct error *error);

#endif

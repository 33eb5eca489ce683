/* The kinds of figure that every benchmark gets, each in the file of its name. A function draws
 * nothing, and succeeds, where it has nothing to show. */
#ifndef HARNESS_OUTPUT_FIGURES_FIGURES_H
#define HARNESS_OUTPUT_FIGURES_FIGURES_H

#include "harness/output/figures/figure.h"

/* Draws them all, and the benchmarks' own. */
bool figures_draw(const struct plot_context *plot, struct error *error);

typedef bool figure_of_all(const struct plot_context *plot, struct error *error);
figure_of_all figure_overview, figure_roofline, figure_time_split, figure_counters;

typedef bool figure_of_one(const struct plot_context *plot, const struct benchmark *benchmark,
                           struct error *error);
figure_of_one figure_throughput, figure_history, figure_scaling, figure_levels, figure_networks,
    figure_profiles, figure_link_sweeps;

/* With y=speedup or y=efficiency along the ranks, figure_scaling draws the main figure too. */
bool figure_scaling_is_main(const struct view *view);

#endif

/* Draws a chart with plots/lines.gp, with its legend below the frame. */
#ifndef HARNESS_OUTPUT_FIGURES_LINES_H
#define HARNESS_OUTPUT_FIGURES_LINES_H

#include "harness/output/figures/chart.h"

/* Releases the chart. It draws nothing unless a curve has two points. */
bool chart_draw(struct chart *chart, const struct plot_context *plot, struct figure_texts texts,
                struct error *error);

#endif

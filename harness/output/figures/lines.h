/* Draws a chart with plots/lines.gp, with its legend below the frame. */
#ifndef HARNESS_OUTPUT_FIGURES_LINES_H
#define HARNESS_OUTPUT_FIGURES_LINES_H

#include "harness/output/figures/chart.h"

/* Releases the chart. A chart without points draws nothing. */
bool chart_draw(struct chart *chart, const struct plot_context *plot, const char *name,
                const char *caption, struct error *error);

#endif

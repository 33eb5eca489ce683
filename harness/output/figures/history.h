/* The figure that has runs along its x axis, with each case's steps marked. */
#ifndef HARNESS_OUTPUT_FIGURES_HISTORY_H
#define HARNESS_OUTPUT_FIGURES_HISTORY_H

#include "harness/analysis/history.h"
#include "harness/output/figures/chart.h"

/* Numbers the names of the plot's runs, oldest first. A run's number is its x. */
struct text_index history_places(const struct plot_context *plot);
/* Draws a chart whose curves are cases of the plot's history. Each point has its case's id. */
bool history_draw_chart(struct chart *chart, const struct plot_context *plot,
                        struct figure_texts texts, struct error *error);
/* Draws the times of the cases that stepped, or of all if none did. `plot` needs only `style` and
 * `folder`. */
bool history_draw(const struct plot_context *plot, const struct history *history,
                  struct error *error);

/* The entries of those cases that have a time in three or more of the runs. */
struct entries history_entries(const struct plot_context *plot);

#endif

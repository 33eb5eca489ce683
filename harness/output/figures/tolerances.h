/* What a chart of times gains where its x axis is a key of the links, and it has forecasts. */
#ifndef HARNESS_OUTPUT_FIGURES_TOLERANCES_H
#define HARNESS_OUTPUT_FIGURES_TOLERANCES_H

#include "harness/output/figures/curves.h"

/* Enlarges the mark of each tolerance, and draws the time on a free network and the tolerated loss
 * above it. The chart starts with `curves`. Returns sentences for the note, or NULL. */
const char *tolerances_add_to_chart(struct chart *chart, const struct plot_context *plot,
                                    const struct curve_source *source, struct entry_groups curves);

#endif

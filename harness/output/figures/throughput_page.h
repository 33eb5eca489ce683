/* One page of a benchmark's main figure: its curves with their peaks, or bars where there are none.
 */
#ifndef HARNESS_OUTPUT_FIGURES_THROUGHPUT_PAGE_H
#define HARNESS_OUTPUT_FIGURES_THROUGHPUT_PAGE_H

#include "harness/output/figures/curves.h"

enum y_quantity { RATE, SECONDS, PERCENT };

/* One figure of curves, which may take several pages. */
struct curve_figure {
    const struct plot_context *plot;
    struct curve_source source;
    enum y_quantity y;
    const char *suffix; /* of the file's name */
    int left_out;       /* failed or skipped */
    int pages;
};

/* The path of the quantity in a summary's entry. */
const char *y_quantity_path(enum y_quantity y);
/* Draws the next curves from the iterator *place on, and advances it. `subject` names what they
 * share. */
bool throughput_draw_page(struct curve_figure *figure, const char *subject, json_t *curves,
                          void **place, bool more_follow, struct error *error);

#endif

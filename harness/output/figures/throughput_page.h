/* One page of a benchmark's main figure: its curves with their peaks, or bars where there are none.
 */
#ifndef HARNESS_OUTPUT_FIGURES_THROUGHPUT_PAGE_H
#define HARNESS_OUTPUT_FIGURES_THROUGHPUT_PAGE_H

#include "harness/output/figures/curves.h"

/* One figure of curves, which may take several pages. */
struct curve_figure {
    const struct plot_context *plot;
    struct curve_source source;
    enum y_quantity y;
    /* The user's title and axes are for the main figure, and not for this twin of it. */
    bool of_latencies;
    bool of_link_key; /* it is named after its x axis */
    int left_out;     /* failed or skipped */
    int without_metric;
    int pages;
};

/* At most MAX_SERIES. */
struct page_curves LIST(struct entry_group);

/* `subject` names what the curves share. */
bool throughput_draw_page(struct curve_figure *figure, const char *subject,
                          struct page_curves curves, bool more_follow, struct error *error);

#endif

/* A figure of labelled bars, on as many pages as it takes. */
#ifndef HARNESS_OUTPUT_FIGURES_BARS_H
#define HARNESS_OUTPUT_FIGURES_BARS_H

#include "harness/output/figures/figure.h"

#include <stdint.h>

#define MAX_BARS 256

struct bar {
    char *label;             /* the bars own it */
    double value, low, high; /* NAN for a case that has no figures */
    int series;
    enum basis basis;
    char note[96]; /* at its end */
};

/* Set the first group of members, and leave the rest zero. */
struct bars {
    const char *axis_label;
    double threshold; /* gets a line, unless it is 0 */

    struct bar *items;
    int64_t count;
};

/* The pointer is good until the next bar is added. */
struct bar *bars_add(struct bars *bars, char *label, double value);
/* Releases the bars. Draws the first MAX_BARS, and nothing if there are none. */
bool bars_draw(struct bars *bars, const struct plot_context *plot, const char *name,
               const char *caption, struct error *error);

#endif

/* A figure of labelled bars, on as many pages as it takes. */
#ifndef HARNESS_OUTPUT_FIGURES_BARS_H
#define HARNESS_OUTPUT_FIGURES_BARS_H

#include "harness/output/figures/figure.h"

#include <stdint.h>

#define MAX_BARS 256
#define MAX_PARTS 4

struct bar {
    char *label;             /* the bars own it */
    double value, low, high; /* NAN for a case that has no figures */
    double parts[MAX_PARTS]; /* of a stacked bar; they add up to `value` */
    int series;
    enum basis basis;
    bool is_unstable;
    char note[96]; /* at its end */
};

/* Set the first group of members, and leave the rest zero. */
struct bars {
    const char *axis_label;
    double threshold;                  /* gets a line, unless it is 0 */
    double max_value;                  /* at which longer bars are cut off, unless it is 0 */
    bool aligns_notes;                 /* past the end of the axis, and not after each bar */
    const char *part_names[MAX_PARTS]; /* with these, the bars are stacked and get a legend */

    struct bar *items;
    int64_t count;
};

/* The pointer is good until the next bar is added. */
struct bar *bars_add(struct bars *bars, char *label, double value);
/* The same with the label, colour, basis and stability of a summary's entry. */
struct bar *bars_add_entry(struct bars *bars, const struct catalog *catalog, const json_t *entry,
                           double value);
/* Releases the bars. Draws the first MAX_BARS, and nothing if there are none. */
bool bars_draw(struct bars *bars, const struct plot_context *plot, struct figure_texts texts,
               struct error *error);

#endif

/* A figure of labelled bars, on as many pages as it takes. */
#ifndef HARNESS_OUTPUT_FIGURES_BARS_H
#define HARNESS_OUTPUT_FIGURES_BARS_H

#include "harness/output/figures/figure.h"

#define MAX_BARS 256
#define MAX_PARTS 4

struct bar {
    const char *label;
    double value, low, high; /* NAN for a case that has no figures */
    double parts[MAX_PARTS]; /* of a stacked bar; they add up to `value` */
    int series;
    enum basis basis;
    bool is_unstable;
    const char *note; /* at its end; may be NULL */
};

/* Set the first group of members, and leave the rest zero. */
struct bars {
    const char *axis_label;
    double threshold;                  /* gets a line, unless it is 0 */
    double max_value;                  /* at which longer bars are cut off, unless it is 0 */
    bool aligns_notes;                 /* past the end of the axis, and not after each bar */
    const char *part_names[MAX_PARTS]; /* with these, the bars are stacked and get a legend */

    struct bar *items;
    int64_t count, capacity;
};

/* The label is not copied. The pointer is good until the next bar is added. */
struct bar *bars_add(struct arena *arena, struct bars *bars, const char *label, double value);
/* The same with the label, colour, basis and stability of an entry. */
struct bar *bars_add_entry(const struct plot_context *plot, struct bars *bars,
                           const struct entry *entry, double value);
/* The names of the parts run on like words in a paragraph. Returns the lines that they take. */
int bars_write_legend(const struct figure *figure, const char *const names[MAX_PARTS]);
/* Draws the first MAX_BARS, and nothing if there are none. */
bool bars_draw(struct bars *bars, const struct plot_context *plot, struct figure_texts texts,
               struct error *error);

#endif

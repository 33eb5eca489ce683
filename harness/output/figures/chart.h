/* The content of a figure of curves. lines.h draws it. */
#ifndef HARNESS_OUTPUT_FIGURES_CHART_H
#define HARNESS_OUTPUT_FIGURES_CHART_H

#include "harness/output/figures/figure.h"

#include <stdint.h>

#define MAX_SERIES 12 /* the most curves that a reader can tell apart, also in grey */

struct point {
    double x, y;
    double low, high; /* equal to y where there is no interval */
    const char *id;   /* may be NULL */
    char tick[64];    /* in place of the number at x */
    bool is_unstable;
    double mark_scale; /* of STROKE_MARKS; 0 is the usual size */
};

enum stroke {
    STROKE_DATA,
    STROKE_PEAK,  /* dotted, with its interval as a band; grey if its series is negative */
    STROKE_GUIDE, /* black and unmarked: an ideal, a ceiling or a threshold */
    STROKE_MARKS, /* no line */
};

struct curve {
    char *title; /* empty: it has no entry in the legend */
    enum stroke stroke;
    int series; /* chooses colour, mark and dashes */
    enum basis basis;
    struct point *points;
    int64_t count;
};

enum scale {
    SCALE_AUTOMATIC, /* y: from zero, or logarithmic where the values are far apart */
    SCALE_SIZES,     /* x: logarithmic, with ticks at the points */
    SCALE_BYTES,     /* x: the same, read as 4 KiB */
    SCALE_STEPS,     /* x: linear, with ticks at the points */
    SCALE_LOGARITHMIC,
};

struct axis {
    const char *label;
    const char *unit; /* y: gets a prefix, and follows the label; "s" for times; may be NULL */
    enum scale scale;
    struct axis_choice choice; /* of the user */
};

/* Set the first group of members, and leave the rest zero. */
struct chart {
    struct axis x, y;

    struct curve *curves;
    int count;
};

/* The pointer is good until the next curve is added. */
struct curve *chart_add(struct chart *chart, const char *title, enum stroke stroke, int series);
void curve_add(struct curve *curve, struct point point);

static inline struct point point_at(double x, double y)
{
    return (struct point){.x = x, .y = y, .low = y, .high = y};
}

#endif

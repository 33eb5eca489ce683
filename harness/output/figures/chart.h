/* A figure of curves, drawn with plots/lines.gp, with its legend below the frame. */
#ifndef HARNESS_OUTPUT_FIGURES_CHART_H
#define HARNESS_OUTPUT_FIGURES_CHART_H

#include "harness/output/figures/figure.h"

#define MAX_SERIES 12 /* the most curves that a reader can tell apart, also in grey */

struct point {
    double x, y;
    double low, high; /* equal to y where there is no interval */
    const char *id;   /* may be NULL */
    const char *tick; /* in place of the number at x; may be NULL */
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
    const char *title; /* empty: it has no entry in the legend */
    enum stroke stroke;
    int series; /* chooses colour, mark and dashes */
    enum basis basis;
    struct points LIST(struct point) points;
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

struct chart {
    struct axis x, y;
    struct curves LIST(struct curve) curves;
};

/* The title is not copied. The pointer is good until the next curve is added. */
struct curve *chart_add(struct arena *arena, struct chart *chart, const char *title,
                        enum stroke stroke, int series);
void curve_add(struct arena *arena, struct curve *curve, struct point point);
/* By x. */
void points_sort(struct points points);
/* `peaks` has a curve for each of the chart's, in the same order. Merges those that agree, and adds
 * each to the chart as `noun` followed by the curves that it belongs to. */
void chart_add_peaks(struct arena *arena, struct chart *chart, struct curves peaks,
                     const char *noun);
/* Draws nothing unless a curve has two points. */
bool chart_draw(struct chart *chart, const struct plot_context *plot, struct figure_texts texts,
                struct error *error);

/* These two write the ranges, ticks and labels as gnuplot settings. The first returns the lines of
 * text that the ticks take. */
int axes_write_x(const struct figure *figure, const struct chart *chart, double frame_width);
/* Returns what to divide values by. Sets *margin to the width of the ticks and the label. */
double axes_write_y(const struct figure *figure, const struct chart *chart, double frame_height,
                    double *margin);

static inline struct point point_at(double x, double y)
{
    return (struct point){.x = x, .y = y, .low = y, .high = y};
}

#endif

/* A chart's ranges, ticks and labels, written as gnuplot settings. */
#ifndef HARNESS_OUTPUT_FIGURES_AXES_H
#define HARNESS_OUTPUT_FIGURES_AXES_H

#include "harness/output/figures/chart.h"

/* Returns the lines of text that the ticks take. */
int axes_write_x(const struct figure *figure, const struct chart *chart, double frame_width);
/* Returns what to divide values by. Sets *margin to the width of the ticks and the label. */
double axes_write_y(const struct figure *figure, const struct chart *chart, double frame_height,
                    double *margin);

#endif

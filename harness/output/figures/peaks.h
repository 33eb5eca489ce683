/* The peaks in a chart. Curves whose peaks agree get one between them. */
#ifndef HARNESS_OUTPUT_FIGURES_PEAKS_H
#define HARNESS_OUTPUT_FIGURES_PEAKS_H

#include "harness/output/figures/chart.h"

/* `peaks` has a curve for each of the chart's, in the same order. Moves them into the chart, merges
 * those that agree, and names each `noun` followed by the curves that it belongs to. */
void peaks_add(struct chart *chart, struct chart *peaks, const char *noun);

#endif

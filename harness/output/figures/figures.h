/* Draws all the figures of a run. */
#ifndef HARNESS_OUTPUT_FIGURES_FIGURES_H
#define HARNESS_OUTPUT_FIGURES_FIGURES_H

#include "harness/output/figures/figure.h"

bool figures_draw(const struct plot_context *plot, struct error *error);

#endif

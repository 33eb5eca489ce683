#ifndef HARNESS_OUTPUT_FIGURES_WIRING_H
#define HARNESS_OUTPUT_FIGURES_WIRING_H

#include "harness/network/network.h"

/* Draws a named network as the figure `network` in that folder. */
bool figure_wiring(const char *folder, const struct network *network, const char *name,
                   struct error *error);

#endif

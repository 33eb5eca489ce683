/* Fits the rate and latency of a modelled link to the ping-pongs of a stored run. */
#ifndef HARNESS_ANALYSIS_LINK_FIT_H
#define HARNESS_ANALYSIS_LINK_FIT_H

#include "harness/cases/grammar.h"

/* Gives link_rate and link_latency to each sweep that is wholly on a model or a simulation, in
 * place of its own. */
bool fit_link(struct arena *arena, const struct catalog *catalog, const char *folder,
              struct sweeps *sweeps, struct error *error);

#endif

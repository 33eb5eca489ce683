/* What differs between two runs' machines, builds and peaks. */
#ifndef HARNESS_ANALYSIS_DIFFERENCES_H
#define HARNESS_ANALYSIS_DIFFERENCES_H

#include "harness/records/summary.h"

/* An array of objects with the texts `name`, `base` and `new`. */
json_t *differences_of(const struct summary *base, const struct summary *candidate);

#endif

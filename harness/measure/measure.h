/* One case in one launch, from the memory check to its record. */
#ifndef HARNESS_MEASURE_MEASURE_H
#define HARNESS_MEASURE_MEASURE_H

#include "harness/measure/placement.h"

/* Collective. The record of the team's first member is the one to keep. */
json_t *measure_case(const struct benchmark *benchmark, const struct context *context,
                     const struct placement *placement);

#endif

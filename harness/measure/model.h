/* `on=model`: one worker measures how fast a rank computes, and prices the plan of all ranks. */
#ifndef HARNESS_MEASURE_MODEL_H
#define HARNESS_MEASURE_MODEL_H

#include "harness/measure/placement.h"

/* Returns the case's record, as measure_case does. */
json_t *model_case(const struct benchmark *benchmark, const struct context *context,
                   const struct placement *placement);

#endif

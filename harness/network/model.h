/* `on=model`: one worker measures how fast a rank computes, and prices the plan of all ranks. */
#ifndef HARNESS_NETWORK_MODEL_H
#define HARNESS_NETWORK_MODEL_H

#include "harness/placement.h"

/* As measure_case. */
json_t *model_case(const struct benchmark *benchmark, const struct context *context,
                   const struct placement *placement);

#endif

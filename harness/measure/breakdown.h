/* Where an operation's time goes, level by level. Taken after the samples, in a run of its own. */
#ifndef HARNESS_MEASURE_BREAKDOWN_H
#define HARNESS_MEASURE_BREAKDOWN_H

#include "harness/measure/timing.h"

/* Collective. For one operation: seconds as the mean of the ranks, messages and bytes summed. */
json_t *breakdown_measure(const struct benchmark *benchmark, void *state,
                          const struct series *subject, struct team *team);

#endif

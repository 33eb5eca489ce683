/* What a worker adds to the record of a case with a schedule on a testbed or a simulation. */
#ifndef HARNESS_MEASURE_LINK_CHECK_H
#define HARNESS_MEASURE_LINK_CHECK_H

#include "harness/measure/timing.h"

/* Collective. Sets the links' bound and the network's details. On a testbed it runs the subject
 * once more, and fails unless every link carried what the plan gives it. */
bool link_check(const struct benchmark *benchmark, const struct context *context,
                const struct series *subject, struct work *work, struct findings *findings,
                struct error *error);

#endif

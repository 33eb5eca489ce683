/* Finds what the machine did to a case while it was measured; see harness/api/conditions.h. */
#ifndef HARNESS_MEASURE_CONDITIONS_H
#define HARNESS_MEASURE_CONDITIONS_H

#include "harness/measure/placement.h"

/* Running totals of this worker, at one moment. */
struct running_totals {
    double seconds;
    double runqueue_seconds; /* the mean of its OpenMP threads */
    double helper_seconds;   /* the CPU time of its other threads */
    double throttled_seconds;
    double steal_seconds; /* of `cpu`, on which it ran at the start */
    int cpu;
    struct host_ports ports; /* only in the team's first member */
};

struct running_totals conditions_start(struct arena *arena, const struct context *context);
/* Collective. NULL in a simulation. */
struct conditions *conditions_since(struct arena *arena, const struct running_totals *start,
                                    const struct context *context,
                                    const struct placement *placement);

#endif

/* Where an operation's time goes, level by level. */
#ifndef HARNESS_MEASURE_BREAKDOWN_H
#define HARNESS_MEASURE_BREAKDOWN_H

#include "harness/api/benchmark.h"
#include "harness/measure/stopwatch.h"

/* Set the first member, and leave the rest zero. */
struct breakdown {
    const struct operation *subject;
    struct stopwatch watch;
    int64_t iterations; /* of the last traced run */
};

/* The subject, with the kernel's hook set while it runs. The hook costs time, so only a simulation
 * takes its sample from this. */
struct operation breakdown_operation(struct breakdown *breakdown);
/* Collective: traces a run of its own, unless there has been one. For one operation: seconds as the
 * mean of the ranks, messages and bytes summed. */
struct levels breakdown_measure(struct arena *arena, struct breakdown *breakdown,
                                int64_t iterations, struct team *team);

#endif

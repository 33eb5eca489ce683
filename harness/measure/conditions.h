/* What the machine did to a case while it was measured. This is the record's member `conditions`,
 * which the diagnosis reads; docs/diagnosis.md has the fields. */
#ifndef HARNESS_MEASURE_CONDITIONS_H
#define HARNESS_MEASURE_CONDITIONS_H

#include "harness/api/benchmark.h"

/* Running totals of this worker, at one moment. */
struct conditions {
    double seconds;
    double runqueue_seconds; /* the mean of its OpenMP threads */
    double helper_seconds;   /* the CPU time of its other threads */
    double throttled_seconds;
    json_t *ports; /* only in the team's first member */
};

struct conditions conditions_now(const struct context *context);
/* Collective. Releases `start`, and returns the conditions since then; NULL in a simulation. */
json_t *conditions_since(struct conditions *start, const struct context *context);
/* How the ranks of the first host fill its packages. `ranks` is the launch's list of bindings,
 * which only the first member has. NULL for the ends of a link, which are meant to sit side by
 * side. */
json_t *conditions_binding(const struct benchmark *benchmark, const struct context *context,
                           const json_t *ranks);

#endif

/* The rounds of --against. Each gives one more pair of launches to every case that needs one. */
#ifndef HARNESS_GATE_ROUNDS_H
#define HARNESS_GATE_ROUNDS_H

#include "harness/analysis/comparison.h"
#include "harness/cases/cases.h"
#include "harness/gate/sides.h"

struct rounds_plan {
    struct cases cases; /* of the new side */
    const struct gate *gate;
    double time_limit;    /* in seconds; or 0 for the default */
    bool is_on_this_host; /* and its launcher can run two jobs on the same cores */
};

/* Whether it is launched until it is decided. A model or a simulation needs only one launch. */
bool case_is_open_ended(const struct planned_case *item);

/* Leaves both sides' summaries up to date. Fails with sides->status set. */
bool rounds_run(struct sides *sides, const struct rounds_plan *plan, struct error *error);

#endif

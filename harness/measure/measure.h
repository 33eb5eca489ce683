/* One case in one launch, from the memory check to its record. */
#ifndef HARNESS_MEASURE_MEASURE_H
#define HARNESS_MEASURE_MEASURE_H

#include "harness/measure/placement.h"
#include "harness/measure/timing.h"

/* Collective. The record of the team's first member is the one to keep. */
struct record measure_case(struct arena *arena, const struct benchmark *benchmark,
                           const struct context *context, const struct placement *placement);
/* The same for `on=model`: one worker measures how fast a rank computes, and prices the plan of all
 * ranks. */
struct record model_case(struct arena *arena, const struct benchmark *benchmark,
                         const struct context *context, const struct placement *placement);

/* Gives a record the work's amount and peak, and makes it ok. A `stated_peak` or `min_rate` in
 * another unit is converted through the work's least bytes or flops. If the work has no such count,
 * the record is skipped instead. */
void record_set_work(struct arena *arena, struct record *record, const struct params *params,
                     const struct work *work);

/* Collective, for a case with a schedule on a testbed or a simulation. Gives the first member the
 * links' bound as its work, and the network's details. On a testbed it runs the subject once more,
 * and fails unless every link carried what the plan gives it. */
bool link_check(const struct benchmark *benchmark, const struct context *context,
                const struct series *subject, struct work *work, struct findings *findings,
                struct error *error);

/* Collective, after the samples on a testbed. Fails, with the keys to use instead, if the time is
 * that of this machine's cores or of the links' bursts. The first member's work counts. */
bool links_set_the_time(const struct context *context, const struct series *subject,
                        const struct work *work, struct error *error);

#endif

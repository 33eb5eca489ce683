/* Takes every case through its launches, and records what comes of each. It never starts MPI. */
#ifndef HARNESS_LAUNCH_SUPERVISOR_H
#define HARNESS_LAUNCH_SUPERVISOR_H

#include "harness/launch/ledger.h"

/* Resumes the run that the folder holds, if it holds one. `run` must have the same cases and build
 * as the stored one, and is then replaced by it. This sets `launched` too. With `retries_failed`,
 * the launch in which a case failed is due again. */
bool resume_run(struct supervision *task, bool retries_failed, struct error *error);
/* Stops early, with the run marked incomplete, on a signal or when the folder cannot be written. */
bool supervise(struct supervision *task, struct error *error);

/* The cases that were not refused, with equal shapes side by side. The list ends with NULL. */
const struct planned_case **cases_by_shape(struct arena *arena, struct cases cases);
bool same_shape(const struct planned_case *a, const struct planned_case *b);

#endif

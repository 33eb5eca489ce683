/* Takes every case through its launches, and records what comes of each. It never starts MPI. */
#ifndef HARNESS_LAUNCH_SUPERVISOR_H
#define HARNESS_LAUNCH_SUPERVISOR_H

#include "harness/cases/cases.h"
#include "harness/launch/launcher.h"
#include "harness/launch/resume.h"
#include "harness/records/store.h"

/* `run` is the content of run.json, which is written first and kept up to date. Stops early, with
 * the run marked incomplete, on a signal or when the folder cannot be written. `launched` is as in
 * resume.h. With `only` not negative, that case gets one launch and the others none. */
bool supervise(const struct cases *cases, const struct launcher *launcher,
               const struct store *store, json_t *run, struct launch_count *launched, int64_t only,
               struct error *error);

/* The cases that were not refused, with equal shapes side by side. The caller frees the list, which
 * ends with NULL. */
const struct benchmark_case **cases_by_shape(const struct cases *cases);
bool same_shape(const struct benchmark_case *a, const struct benchmark_case *b);

#endif

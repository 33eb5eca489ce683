/* Takes every case through its launches, and records what comes of each. It never starts MPI. */
#ifndef HARNESS_LAUNCH_SUPERVISOR_H
#define HARNESS_LAUNCH_SUPERVISOR_H

#include "harness/cases/cases.h"
#include "harness/launch/launcher.h"
#include "harness/records/run.h"
#include "harness/records/store.h"

/* A case's launches so far. */
struct launch_count {
    const struct record *dropped; /* a program's first launch, if it was repeated; or NULL */
    int done;                     /* -1 if the case has failed or was skipped */
    bool accused;                 /* its first launch named a host, so there must be a second */
    int repeats; /* of the launch that is due, because another process disturbed it */
};

struct supervision {
    struct arena *arena; /* takes what is added to the run */
    struct cases cases;
    const struct launcher *launcher;
    const struct store *store;
    struct run run;                /* is written first, and kept up to date */
    struct launch_count *launched; /* by case */
    int64_t only; /* if not negative, that case gets one launch and the others none */
};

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

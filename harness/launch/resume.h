/* Resumes a run that a folder already holds. */
#ifndef HARNESS_LAUNCH_RESUME_H
#define HARNESS_LAUNCH_RESUME_H

#include "harness/records/store.h"

struct launch_count {
    int done;     /* -1 if the case has failed or was skipped */
    bool accused; /* its first launch named a host, so there must be a second */
};

/* `run` describes this start. It must have the same cases and build as the stored run.json, and is
 * then replaced by that. `launched` gets each case's launches so far. With `retries_failed`, the
 * launch in which a case failed is due again. Nothing happens if the folder holds no run yet. */
bool resume_run(const struct store *store, json_t *run, bool retries_failed,
                struct launch_count *launched, struct error *error);

#endif

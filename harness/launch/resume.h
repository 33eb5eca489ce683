/* Resumes a run that a folder already holds. */
#ifndef HARNESS_LAUNCH_RESUME_H
#define HARNESS_LAUNCH_RESUME_H

#include "harness/records/store.h"

/* `run` describes this start. It must have the same cases and build as the stored run.json, and is
 * then replaced by that. `launched` gets each case's number of launches so far, or -1 if the case
 * has failed or was skipped. With `retries_failed`, the launch in which a case failed is due again.
 * Nothing happens if the folder holds no run yet. */
bool resume_run(const struct store *store, json_t *run, bool retries_failed, int *launched,
                struct error *error);

#endif

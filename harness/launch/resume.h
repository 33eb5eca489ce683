/* Going on with a run that a folder already holds. */
#ifndef HARNESS_LAUNCH_RESUME_H
#define HARNESS_LAUNCH_RESUME_H

#include "harness/records/store.h"

/* `run` describes this start, and becomes the stored description, which must have the same cases
 * and build. Sets each case's launches so far, or -1 if it has failed or was skipped. Does nothing
 * to a run that has not begun. */
bool resume_run(const struct store *store, json_t *run, int *launched, struct error *error);

#endif

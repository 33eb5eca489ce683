#ifndef HARNESS_LAUNCH_BATCH_SCRIPT_H
#define HARNESS_LAUNCH_BATCH_SCRIPT_H

#include "harness/cases/cases.h"
#include "harness/launch/batch/order.h"

/* A generous guess at a run's time: it cannot know how long one operation takes. */
double estimate_seconds(const json_t *params);

/* `words` are the arguments of `run` that name the cases. The job starts where this process is. */
void script_print(FILE *out, const struct order *order, const struct job *job, const char *program,
                  const json_t *words, const char *folder);

#endif

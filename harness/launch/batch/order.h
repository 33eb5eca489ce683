/* The options of `submit`, and the job script that they give. A flag on the command line replaces
 * the site file's line. */
#ifndef HARNESS_LAUNCH_BATCH_ORDER_H
#define HARNESS_LAUNCH_BATCH_ORDER_H

#include "harness/api/params.h"
#include "harness/launch/batch/scheduler.h"

struct order {
    const struct scheduler *scheduler;
    struct job job; /* without its nodes, and without its time unless that was given */
    struct values node_counts;
    struct named_texts tags;
    const char *modules; /* a line each; may be NULL */
    const char *out, *mpiexec, *launcher_arguments;
    bool waits, is_dry;
    struct texts words; /* the arguments of `run` that name the cases */
};

/* Moves the arguments that are not options to the end. They become `words`. */
bool order_parse(struct arena *arena, struct order *order, int count, char **arguments,
                 struct error *error);

/* A generous guess at a case's time: it cannot know how long one operation takes. */
double estimate_seconds(const struct params *params);
/* The job starts where this process is. */
void script_print(FILE *out, const struct order *order, const struct job *job, const char *program,
                  const char *folder);

#endif

/* The options of `submit`. A flag on the command line replaces the site file's line. */
#ifndef HARNESS_LAUNCH_BATCH_ORDER_H
#define HARNESS_LAUNCH_BATCH_ORDER_H

#include "common/status.h"
#include "harness/api/options.h"
#include "harness/api/parameter.h"
#include "harness/launch/batch/scheduler.h"

struct order {
    const struct scheduler *scheduler;
    struct job job; /* without its nodes, and without its time unless that was given */
    json_t *node_counts;
    json_t *tags;
    const char *modules, *directives; /* a line each; may be NULL */
    const char *out, *mpiexec, *launcher_arguments;
    bool waits, is_dry;
    json_t *texts; /* owns the texts that the other members point to */
};

/* Moves the arguments that are not options to the end, from *first on. Release it either way. */
bool order_parse(struct order *order, int count, char **arguments, int *first, struct error *error);
void order_release(struct order *order);

#endif

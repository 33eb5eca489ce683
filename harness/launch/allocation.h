/* The hosts that a run may use: those of a host file, or of the batch job that it runs in. */
#ifndef HARNESS_LAUNCH_ALLOCATION_H
#define HARNESS_LAUNCH_ALLOCATION_H

#include "common/error.h"

#include <jansson.h>

struct allocation {
    json_t *hosts;   /* their names; empty for this host alone */
    json_t *slots;   /* by name: the ranks that it takes, or 0 for one on each core */
    json_t *options; /* by name; see hosts.h */
    /* The processors that Slurm grants on its smallest node, or 0. They may be cores or hardware
     * threads, so this only caps the cores that the workers find. */
    int max_cores;
    bool is_slurm, is_batch_job;
};

/* `hostfile` may be NULL. Release the allocation whether or not this succeeds. */
bool allocation_read(struct allocation *allocation, const char *hostfile, struct error *error);
void allocation_release(struct allocation *allocation);
/* The ranks that fit every host, given the cores of the smallest one. */
int allocation_ranks_per_node(const struct allocation *allocation, int cores);

#endif

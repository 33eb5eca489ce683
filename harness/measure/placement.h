/* Finds out which workers of a launch share a host and which share memory, and binds them. The
 * workers do this themselves once they have met. */
#ifndef HARNESS_MEASURE_PLACEMENT_H
#define HARNESS_MEASURE_PLACEMENT_H

#include "harness/api/benchmark.h"
#include "harness/measure/rank_mapping.h"

struct placement {
    struct machine *machine; /* NULL in a simulation */
    struct rank_mapping mapping;
    struct binding binding;
    char host_name[NODE_NAME_BYTES];
    struct mpi_paths *mpi_paths; /* the worker sets this once the ranks are bound */
    struct rank_bindings ranks;  /* only on the first member */
    struct warnings warnings;    /* those that hold for every case of the launch */
};

/* Collective. Binds this worker, and fills in the context's view of the machine. */
struct placement *placement_settle(struct arena *arena, struct context *context,
                                   enum bind_policy policy, enum near_device near);

#endif

/* Finds out which workers of a launch share a host and which share memory, and binds them. The
 * workers do this themselves once they have met. */
#ifndef HARNESS_MEASURE_PLACEMENT_H
#define HARNESS_MEASURE_PLACEMENT_H

#include "harness/api/benchmark.h"

/* What every member learns of every other. It is small, and is dropped once the ranks are bound. */
struct member {
    uint64_t host;    /* equal under one kernel */
    uint64_t node;    /* equal where MPI says that two ranks share memory */
    uint64_t allowed; /* equal where two ranks may use the same processors */
    double clock;
};

/* One member's place. Hosts and nodes are numbered from 0 in the order of their first members. */
struct rank_mapping {
    int host, hosts, members_on_host, place_on_host;
    int node, nodes, members_on_node;

    /* Members of a host with the same allowed processors share them out in order, whichever job
     * they belong to. A member that its launcher confined keeps to its own. */
    int sharers, place_among_sharers;
};

struct rank_mapping rank_mapping_of(const struct member *members, int count, int member);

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

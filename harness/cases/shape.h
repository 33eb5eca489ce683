/* The processes that a case needs, and where they go. Cases of one shape share a launch. */
#ifndef HARNESS_CASES_SHAPE_H
#define HARNESS_CASES_SHAPE_H

#include "harness/api/benchmark.h"
#include "harness/machine/binding.h"

enum backend { BACKEND_NATIVE, BACKEND_TESTBED, BACKEND_SIMGRID, BACKEND_MODEL };

/* Compared with memcmp, so it has no padding. */
struct shape {
    uint64_t setting; /* a hash of the testbed or the simulation, and of the variables */
    int64_t backend;  /* all ranks start on this host, unless it is BACKEND_NATIVE */
    int jobs;
    int ranks[MAX_JOBS];
    int one_world; /* one launcher command starts all jobs, and the workers split up */
    int threads;   /* in each rank */
    int nodes;     /* of all jobs together */
    /* In a case of several jobs, each runs on one host. A single job spreads evenly over `nodes`.
     */
    int host_of_job[MAX_JOBS];
    int bind; /* an enum bind_policy */
    int near; /* an enum near_device */
    int64_t threads_call_mpi;
};

/* Settles ranks, nodes, ranks_per_node and placement in `params`. Refuses what the site cannot
 * run or what makes no sense. */
bool shape_resolve(const struct benchmark *benchmark, const struct site *site, json_t *params,
                   struct shape *shape, struct error *error);

int shape_members(const struct shape *shape);
/* Launcher commands, and the ranks that one of them starts: in all, and on one host. */
int shape_commands(const struct shape *shape);
int shape_ranks_of_command(const struct shape *shape, int command);
int shape_ranks_on_host(const struct shape *shape, int command, int host);

#endif

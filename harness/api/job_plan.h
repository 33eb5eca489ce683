/* The processes that a case needs, and where they go. */
#ifndef HARNESS_API_JOB_PLAN_H
#define HARNESS_API_JOB_PLAN_H

#include "harness/api/params.h"
#include "harness/api/team.h"

/* What the supervisor knows of the compute nodes when it plans a case. */
struct site {
    int nodes;
    int cores_per_node;
    double cache_per_node;
};

/* Cases of one shape share a launch, unless `is_alone`. It is compared with memcmp, so it has no
 * padding. */
struct shape {
    uint64_t setting; /* a hash of the testbed or the simulation, the variables and `pages` */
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
    int threads_call_mpi;
    int is_alone; /* each case gets fresh processes */
};

struct network;

struct job_plan {
    /* What the benchmark needs. Left zero, that is one MPI job on all cores. */
    struct planned_job {
        const char *name;     /* of a separately launched job, where there are several */
        const char *rank_key; /* gives it its ranks; with no value, it takes that of `ranks` */
        bool shares_memory_with_previous;
    } jobs[MAX_JOBS];
    bool one_world;        /* its jobs are parts of one MPI world */
    bool is_one_link;      /* its ranks are bound side by side, as those of several jobs are */
    bool threads_call_mpi; /* with several threads, MPI starts with MPI_THREAD_MULTIPLE */
    bool uses_gpu;         /* its ranks are bound near the GPUs */
    /* It changes its processes for good: it loads a library, or leaves one with other pools, hooks
     * or threads. No other case may then run in them. */
    bool leaves_traces;
    /* Builds a testbed of its own, with routes, and gives the node of each member of the team. */
    void (*wire)(const struct params *params, struct network *network, int *node_of_rank);

    /* What follows from that; see harness/cases/placing.h. */
    const struct benchmark *benchmark;
    struct arena *arena; /* for texts that become values of the keys */
    bool is_placed;
    struct shape shape;
};

int plan_job_count(const struct job_plan *plan);

int shape_members(const struct shape *shape);
/* Launcher commands, and the ranks that one of them starts: in all, and on one host. */
int shape_commands(const struct shape *shape);
int shape_ranks_of_command(const struct shape *shape, int command);
int shape_ranks_on_host(const struct shape *shape, int command, int host);

#endif

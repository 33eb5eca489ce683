/* The command `headroom worker`, which the supervisor starts as every rank of a launch. */
#ifndef HARNESS_MEASURE_WORKER_H
#define HARNESS_MEASURE_WORKER_H

#include "harness/cases/case.h"

#define ORDERS_FILE "orders.json"

struct ordered_job {
    int ranks;
    const char *host; /* by which the other jobs reach it; "" if only its workers can know */
};

struct ordered_case {
    struct case_spec spec;
    bool is_one_link;
};
struct ordered_cases LIST(struct ordered_case);

/* What the supervisor tells the workers of a launch. */
struct orders {
    struct ordered_jobs LIST(struct ordered_job) jobs;
    bool one_world;
    int threads, nodes;
    int bind, near; /* as in struct shape */
    double finalize_seconds;
    const char *baton; /* these two as in struct turn */
    bool skips_probes;
    bool profiles_kernel;
    bool keeps_samples_short;   /* as in struct team */
    struct ordered_cases cases; /* with none, the workers survey the nodes */
};

extern const struct codec ORDERS_CODEC;

int command_worker(const struct catalog *catalog, int count, char **arguments);

#endif

/* The files that pass between the supervisor and the wrappers. */
#ifndef HARNESS_USER_WRAPPER_ORDERS_H
#define HARNESS_USER_WRAPPER_ORDERS_H

#include "harness/api/conditions.h"
#include "harness/api/profile.h"
#include "harness/network/testbed/testbed.h"
#include "harness/user/printed_number.h"
#include "harness/user/profile/protocol.h"
#include "harness/user/program_binding.h"
#include "harness/user/program_memory.h"
#include "harness/user/source.h"

#define WRAPPER_ORDERS_FILE "program.json"
#define WRAPPER_RANK_FILE "rank-%lld.json"
#define WRAPPER_RESULT_FILE "result-%lld.json" /* with the rank */

struct wrapped_rank {
    const char *cpus;
    bool counts_host; /* it counts the events of its whole host too */
};

struct wrapper_orders {
    struct texts command;
    /* Each goes into a file of its own, so that a wrapper reads only their count. */
    struct wrapped_ranks LIST(struct wrapped_rank) ranks;
    int64_t rank_count;
    int threads;
    struct named_texts environment;
    const char *working_folder, *counters;
    const char *standard_input; /* a file for rank 0; or NULL */
    bool is_folder_private, normal_pages, profiles, is_on_testbed;
    int ranks_per_core; /* see profile_ranks_per_core */
    double deadline;
    struct idle_process idle;
    const char *number; /* the pattern of the time or rate; or NULL */
    enum match match;
    enum unit_reading unit;
    struct texts checks, fails; /* patterns */
    struct named_texts printed; /* the pattern of each variable */
    struct metric_rules metrics;
    const char *result_file; /* or NULL */
};

struct wrapped_counter {
    const char *name;
    double value, per_second;
    const char *domain;
    const char *reason; /* why it could not be counted; or NULL */
    bool is_optional;   /* it could not be counted, and nobody asked for it */
};

/* Of a rank on a testbed. */
struct emulated_rank {
    bool has_span; /* if not, it was not seen to use MPI, and `span` is of its whole run */
    struct rank_span span;
    double before_seconds, after_seconds; /* its own time outside the span */
    struct port_counts sent;              /* during the span; only the first rank has them */
    const char *failure;                  /* why they could not be read; or NULL */
};

struct wrapper_result {
    double wall_seconds;
    struct rank_memory memory;
    bool has_number, numbers_differ;
    double number;       /* the one that counts */
    struct texts checks; /* the patterns that matched */
    struct settings printed;
    struct metric_tallies metrics, filed_metrics; /* of its output, and of the result files */
    struct conditions *conditions;
    struct moved_rank *moved; /* NULL if it stayed on its processors */
    struct wrapped_counters LIST(struct wrapped_counter) counters;
    double start_seconds; /* until MPI_Init ended; 0 unless the rank was profiled */
    /* These count on the first rank, which gets the profile of all. */
    struct profile *profile;
    double start_file_bytes; /* resident at the end of MPI_Init; 0 if that was not seen */
    const char *no_profile;  /* why there is none; NULL if the library was never called */
    double gather_seconds;
    struct emulated_rank *emulated; /* or NULL */
};

extern const struct codec WRAPPER_ORDERS_CODEC, WRAPPED_RANK_CODEC, WRAPPER_RESULT_CODEC;

bool wrapper_orders_write(const char *folder, const struct wrapper_orders *orders,
                          struct error *error);

#endif

/* Makes an ordinary record from the results of a program's ranks and of the probes around it. */
#ifndef HARNESS_USER_PROGRAM_RECORD_H
#define HARNESS_USER_PROGRAM_RECORD_H

#include "harness/api/channel.h"
#include "harness/user/wrapper_orders.h"

/* The results of all ranks. Both times are the longest of any rank. */
struct program_totals {
    double seconds, wall_seconds;
    double peak_memory_bytes;    /* of the largest rank */
    double runtime_memory_bytes; /* the part of that which is not its data */
    double unmapped_bytes; /* see memory_bytes in struct profile; infinite if a rank has none */
    double data_bytes;     /* of all ranks */
    int64_t slowest_rank;
    int64_t numbers; /* of how many ranks */
    bool numbers_differ;
    bool is_one_world;       /* a profile has shown that the ranks form one MPI world */
    struct settings printed; /* as in the source, with the values of this launch */
    struct conditions conditions;
    struct rank_bindings ranks; /* where they really ran */
    const char *first_move;     /* in words; NULL if all stayed where they were put */
    const char *files_written;
    struct texts checks;
    struct metrics metrics;
    struct wrapped_counters counters;
    /* As in struct wrapper_result. */
    struct profile *profile;
    const char *no_profile;
    double start_seconds, gather_seconds;
    struct emulated_ranks LIST(struct emulated_rank) emulated; /* on a testbed */
};

/* A copy of the case's keys, whose source has these values for what the program prints. */
struct params program_params_with(struct arena *arena, const struct params *params,
                                  struct settings printed);
/* Reads what the wrappers left in `folder` into totals that have at most `is_one_world` set. Fails
 * if a check or the time is missing, or the time is longer than the run. */
bool program_totals_read(struct arena *arena, const char *folder, const struct params *params,
                         const struct wrapper_orders *orders, struct rank_bindings ranks,
                         struct program_totals *totals, struct error *error);
/* `before` and `after` are the workers' records. The result lacks only its `slowest_host`. */
struct record *program_record(struct arena *arena, const struct params *params,
                              const struct program_totals *totals, const struct record *before,
                              const struct record *after);

#endif

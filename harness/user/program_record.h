/* Makes an ordinary record from the results of a program's ranks and of the probes around it. */
#ifndef HARNESS_USER_PROGRAM_RECORD_H
#define HARNESS_USER_PROGRAM_RECORD_H

#include "harness/user/wrapper.h"

/* The results of all ranks. Both times are the longest of any rank. */
struct program_totals {
    double seconds, wall_seconds;
    int64_t slowest_rank;
    bool has_number, numbers_differ;
    struct texts checks;
    struct wrapped_counters counters;
};

/* Reads what the wrappers left in `folder` into zeroed totals. Fails if a check or the time is
 * missing. */
bool program_totals_read(struct arena *arena, const char *folder, const struct params *params,
                         const struct wrapper_orders *orders, struct program_totals *totals,
                         struct error *error);
/* `before` and `after` are the workers' records. The result lacks only its `slowest_host`. */
struct record *program_record(struct arena *arena, const struct params *params,
                              const struct program_totals *totals, const struct record *before,
                              const struct record *after);

#endif

/* What several benchmarks add to their findings: a count of wrong results, details of their own,
 * and the nodes and paths that fall behind the median of their kind. */
#ifndef BENCHMARKS_FINDINGS_H
#define BENCHMARKS_FINDINGS_H

#include "harness/api/benchmark.h"

/* Collective, for `verify`: sums the members' wrong results into a check, and fails on any. The
 * error is the sum and then the `words` of the first member that had one, as in "3 sums are wrong".
 */
bool verify_count(struct team *team, int64_t own_wrong, const char *check, const char *words,
                  struct findings *findings, struct error *error);

/* Takes over the value. */
void detail_set(struct findings *findings, const char *name, json_t *value);
/* Reads a detail back from a stored case. False if the case lacks it, or it is damaged. */
bool detail_read(struct arena *arena, const struct entry *entry, const char *name,
                 const struct codec *codec, void *value);

/* A row for a benchmark's table of keys. */
#define TOLERANCE_KEY(usual)                                                                       \
    {                                                                                              \
        "tolerance", KIND_COUNT, ROLE_CONTROL, usual,                                              \
            .min = 1, .max = 99, .help = "how many percent below the median make a node faulty"    \
    }

/* Leaves the values as they are. */
double median_of(const double *values, int64_t count);
/* The share of the median below which a figure is an outlier. */
double outlier_share(const struct params *params);

/* Starts checks.outliers and details.faults, both empty. */
void outliers_begin(struct findings *findings);
/* Adds a fault, whose list of hosts is copied, but not its texts. With `names_hosts`, the hosts
 * become outliers too. */
void outliers_add(struct findings *findings, struct fault fault, bool names_hosts);

#endif

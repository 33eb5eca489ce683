/* Naming the nodes and paths that fall behind the median of their kind. */
#ifndef BENCHMARKS_OUTLIERS_H
#define BENCHMARKS_OUTLIERS_H

#include "harness/api/benchmark.h"
#include "harness/api/outliers.h"

/* A row for a benchmark's table of keys. */
#define TOLERANCE_KEY(usual)                                                                       \
    {                                                                                              \
        "tolerance", KIND_COUNT, ROLE_CONTROL, usual,                                              \
            .min = 1, .max = 99, .help = "how many percent below the median make a node faulty"    \
    }

/* Leaves the values as they are. */
double median_of(const double *values, int64_t count);
/* The share of the median below which a figure is an outlier. */
double outlier_share(const json_t *params);

/* Starts checks.outliers and details.faults, both empty. */
void outliers_begin(struct findings *findings);
/* `other` is the far end of a faulty path, or NULL for a faulty node. With `named`, the hosts go
 * into checks.outliers. Takes over the text. */
void outliers_add(struct findings *findings, const char *host, const char *other, bool named,
                  json_t *text);

/* Names a host for one of its parts, such as "card eth1". `kind` is part or noise. Takes over the
 * text. */
void outliers_add_part(struct findings *findings, const char *kind, const char *host,
                       const char *part, json_t *text);

#endif

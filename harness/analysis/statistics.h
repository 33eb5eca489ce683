#ifndef HARNESS_ANALYSIS_STATISTICS_H
#define HARNESS_ANALYSIS_STATISTICS_H

#include "common/list.h"

#include <stdbool.h>
#include <stdint.h>

struct spread {
    double median, low, high;
    bool is_interval; /* of at least 95% for the median; else the range, below six values */
};

void sort_ascending(double *values, int64_t count);

/* Sorts the values, of which there is at least one. */
struct spread spread_of(double *values, int64_t count);
/* The same for a list, which keeps its order. An empty one gives zeros. */
struct spread spread_of_list(struct numbers values);

struct line {
    double offset, slope; /* not finite where all x are equal */
};

/* By least squares. */
struct line fit_line(const double *x, const double *y, int64_t count);

/* The largest k for which the k-th smallest and k-th largest of `count` values enclose the true
 * median with a probability of 95% or more, whatever the distribution; 0 if there is none. */
int64_t median_interval_rank(int64_t count);

#endif

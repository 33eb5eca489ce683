/* Rank tests for a shift between two sets of values, with Hodges and Lehmann's estimate of it. They
 * are exact up to MAX_EXACT_VALUES on a side, and use the normal approximation beyond. A tie
 * counts half for each side, and is rounded towards no shift. */
#ifndef HARNESS_ANALYSIS_RANK_TEST_H
#define HARNESS_ANALYSIS_RANK_TEST_H

#include <stdbool.h>

#define MAX_EXACT_VALUES 50

struct shift {
    double estimate;
    double low, high; /* of 95% or more; infinite where the values are too few */
    double p;         /* two-sided */
    double min_p;     /* that so many values can give */
};

/* Wilcoxon's signed ranks, of the differences within pairs. */
struct shift shift_of_pairs(const double *differences, int count);
/* Mann and Whitney's. */
struct shift shift_of_groups(const double *before, int before_count, const double *after,
                             int after_count);

/* Holm's correction, in place. */
void holm_adjust(double *p, int count);
/* The fewest values on each side with which one of `tests` tests can be significant at `level`. */
int values_needed(bool paired, int tests, double level);

#endif

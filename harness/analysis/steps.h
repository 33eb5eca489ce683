/* Finds where a series of times steps from one level to another. */
#ifndef HARNESS_ANALYSIS_STEPS_H
#define HARNESS_ANALYSIS_STEPS_H

#include <stdbool.h>

/* A run of values at one level. */
struct level {
    int first, count;
    double mean;
};

struct step_levels {
    struct level *items; /* the caller frees them */
    int count;
    bool ends_slower; /* the last level is significantly above an earlier one */
};

/* `values` are logarithms of times, in the order of their runs. `min_noise` is a lower limit for
 * their standard deviation, which few values could not show themselves. `series` is the number of
 * series that are searched together, so that false alarms stay rare among all of them. */
struct step_levels steps_find(const double *values, int count, double min_noise, int series);

#endif

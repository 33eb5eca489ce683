/* Finds an interruption that comes back at a fixed period, among others that come at random. */
#ifndef BENCHMARKS_NOISE_RECURRENCE_H
#define BENCHMARKS_NOISE_RECURRENCE_H

#include "benchmarks/noise/watch.h"

struct recurrence {
    double period, length; /* in seconds; the length is the median. Both are 0 if nothing recurs. */
};

/* Of several, returns the one with the largest sum of squared lengths. A few long interruptions
 * delay a parallel program more than many short ones, such as the timer's ticks. */
struct recurrence recurrence_find(const struct core_watch *watch);

#endif

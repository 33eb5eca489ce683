/* Finds the interruptions of a core as the kernel's osnoise tracer does: it reads the clock in a
 * loop, and a gap between two readings that is longer than a threshold is an interruption. */
#ifndef BENCHMARKS_NOISE_WATCH_H
#define BENCHMARKS_NOISE_WATCH_H

#include "common/histogram.h"

#include <stdint.h>

enum { WATCH_PARTS = 8, MAX_KEPT_INTERRUPTIONS = 1 << 16 };

struct interruption {
    double start, length; /* in seconds; the start counts from that of the watch */
};

/* Set the first group of members, and leave the rest zero. */
struct core_watch {
    double duration, threshold;

    struct histogram lengths;
    double lost_in_part[WATCH_PARTS]; /* seconds, in equal parts of the duration */
    /* In order of time. When they fill the array, the shortest are dropped. */
    struct interruption kept[MAX_KEPT_INTERRUPTIONS];
    int64_t kept_count;
    double min_kept_length;
};

/* Watches this core for the duration. */
void watch_core(struct core_watch *watch);
/* Counts an interruption, as far as it lies within the duration. */
void watch_add(struct core_watch *watch, struct interruption interruption);

/* Returns once this core has run for `seconds`, not counting its interruptions. */
void spin_uninterrupted(double seconds, double threshold);
/* The shortest gap between two readings of the clock that differ. */
double shortest_clock_gap(void);

#endif

/* The parts of the benchmark `noise`. */
#ifndef BENCHMARKS_NOISE_NOISE_H
#define BENCHMARKS_NOISE_NOISE_H

#include "harness/api/benchmark.h"

/* watch.c finds the interruptions of a core as the kernel's osnoise tracer does: it reads the clock
 * in a loop, and a gap between two readings that is longer than a threshold is an interruption. */

enum { WATCH_PARTS = 8, MAX_KEPT_INTERRUPTIONS = 1 << 16 };

struct interruption {
    double start, length; /* in seconds; the start counts from that of the watch */
};

/* Set the first group of members, and leave the rest zero. */
struct core_watch {
    double duration, threshold;

    int cpu;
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
/* Refuses a threshold that a reading of the clock would come near by itself. */
bool clock_resolves(double threshold, struct error *error);

/* recurrence.c finds an interruption that comes back at a fixed period, among random ones. */

struct recurrence {
    double period, length; /* in seconds; the length is the median. Both are 0 if nothing recurs. */
};

/* Of several, returns the one with the largest sum of squared lengths. A few long interruptions
 * delay a parallel program more than many short ones, such as the timer's ticks. */
struct recurrence recurrence_find(const struct core_watch *watch);

/* cores.c sums up each core's watch, and judges the cores against each other. */

struct core_noise {
    int node, cpu;
    double lost_share;
    double steady_share; /* the share that all parts of the watch but one lost at least */
    double longest, p99; /* interruptions, in seconds */
    struct recurrence recurrence;
};

struct core_noise core_noise_of(const struct core_watch *watch, int node, int cpu);
/* Names the hosts of the noisy cores as outliers, and returns how many cores those are. */
int cores_judge(const struct core_noise *cores, int count, const struct node_name *names,
                struct findings *findings);
/* Collective: judges every member's watch, and adds details.noise and a remark. `slowdown` is a
 * step's time over its undisturbed time. */
void cores_describe(const struct context *context, struct core_watch *watch, double slowdown,
                    struct findings *findings);

#endif

/* Sums up each core's watch, and judges the cores against each other. */
#ifndef BENCHMARKS_NOISE_CORES_H
#define BENCHMARKS_NOISE_CORES_H

#include "benchmarks/noise/recurrence.h"
#include "harness/api/benchmark.h"

struct core_noise {
    int node, cpu;
    double lost_share;
    double steady_share; /* the share that all parts of the watch but one lost at least */
    double longest, p99; /* interruptions, in seconds */
    struct recurrence recurrence;
};

struct core_noise core_noise_of(const struct core_watch *watch, int node, int cpu);
/* Names the hosts of the noisy cores as outliers, and returns a new object for `details.noise`.
 * It lists only the worst cores, so its size does not grow with their number. Sorts the cores. */
json_t *cores_judge(struct core_noise *cores, int count, const struct node_name *names,
                    struct findings *findings);

#endif

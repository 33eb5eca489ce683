/* Who runs a distributed kernel, and on what. */
#ifndef KERNELS_EXECUTION_CONTEXT_H
#define KERNELS_EXECUTION_CONTEXT_H

#include "common/phase.h"
#include "common/simd.h"
#include "transports/group.h"

#include <math.h>

struct execution_context {
    struct group group;
    int threads; /* in each rank */
    enum simd simd;
    int64_t cache_bytes;           /* one thread's level-two cache */
    const struct phase_hook *hook; /* may be NULL, and may change between operations */
};

/* Calls `work` once on each of the rank's threads, and returns the largest result, or 0. One thread
 * needs no OpenMP region, which costs as much as a pass over a small box. */
static inline double execution_on_threads(const struct execution_context *execution,
                                          double (*work)(const void *task, int thread),
                                          const void *task)
{
    if (execution->threads == 1)
        return work(task, 0);
    double max = 0;
#pragma omp parallel for schedule(static) num_threads(execution->threads) reduction(max : max)
    for (int thread = 0; thread < execution->threads; thread++)
        max = fmax(max, work(task, thread));
    return max;
}

#endif

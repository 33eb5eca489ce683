/* For tests that run on several ranks. Each rank asserts, and only the first one prints. */
#ifndef TESTS_UNIT_RANKS_H
#define TESTS_UNIT_RANKS_H

#include "kernels/crew.h"
#include "tests/unit/unit.h"

static inline void ranks_start(void)
{
    int provided = 0;
    MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &provided);
    if (group_of(MPI_COMM_WORLD, true).rank != 0 && freopen("/dev/null", "w", stdout) == NULL)
        MPI_Abort(MPI_COMM_WORLD, 1);
}

static inline struct crew ranks_crew(MPI_Comm comm, int threads)
{
    return (struct crew){group_of(comm, true), threads, simd_widest(), 4 * KIBI, NULL};
}

static inline int64_t ranks_sum(int64_t value)
{
    const struct group world = group_of(MPI_COMM_WORLD, true);
    double sum = (double)value;
    group_reduce(&world, &sum, 1, MPI_SUM);
    return (int64_t)sum;
}

/* A list of messages, as a hash that depends on their order. */
static inline void log_sent(void *owner, int level, int peer, int64_t bytes)
{
    uint64_t mixed = *(uint64_t *)owner + (uint64_t)((bytes * 64 + peer) * 64 + level);
    *(uint64_t *)owner = random_next(&mixed);
}

static inline void log_planned(void *owner, int64_t step, int level, int peer, int64_t bytes)
{
    (void)step;
    log_sent(owner, level, peer, bytes);
}

static inline void ignore_phase(void *owner, int level, enum phase phase)
{
    (void)owner, (void)level, (void)phase;
}

#endif

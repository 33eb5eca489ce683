/* For tests that run on several ranks. Each rank asserts, and only the first one prints. */
#ifndef TESTS_UNIT_RANKS_H
#define TESTS_UNIT_RANKS_H

#include "kernels/execution_context.h"
#include "tests/unit/plans.h"

static inline void ranks_start(void)
{
    int provided = 0;
    MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &provided);
    if (group_of(MPI_COMM_WORLD, true).rank != 0 && freopen("/dev/null", "w", stdout) == NULL)
        MPI_Abort(MPI_COMM_WORLD, 1);
}

static inline struct execution_context ranks_execution(MPI_Comm comm, int threads)
{
    return (struct execution_context){group_of(comm, true), threads, simd_widest(), 4 * KIBI, NULL};
}

static inline int64_t ranks_sum(int64_t value)
{
    const struct group world = group_of(MPI_COMM_WORLD, true);
    double sum = (double)value;
    group_reduce(&world, &sum, 1, MPI_SUM);
    return (int64_t)sum;
}

/* A list of messages, as a hash that does not depend on their order. */
static inline void log_sent(void *owner, int level, int peer, int64_t bytes)
{
    uint64_t mixed = (uint64_t)((bytes * 64 + peer) * 64 + level);
    *(uint64_t *)owner += random_next(&mixed);
}

/* This rank's part of a plan, logged in the same way. */
struct planned {
    uint64_t log;
    int rank, level;
};

static inline bool note_start(void *owner, int level, uint64_t kind)
{
    (void)kind;
    ((struct planned *)owner)->level = level;
    return true;
}

static inline void log_planned(void *owner, int from, int to, int64_t bytes)
{
    struct planned *const it = owner;
    if (from == it->rank)
        log_sent(&it->log, it->level, to, bytes);
}

static inline struct plan_reader planned_reader(struct planned *planned)
{
    struct plan_reader reader = messages_reader(log_planned, planned);
    reader.start = note_start;
    return reader;
}

static inline void ignore_phase(void *owner, int level, enum phase phase)
{
    (void)owner, (void)level, (void)phase;
}

#endif

/* Runs a workload on one of our own match engines, either on the caller's thread or through nic.h.
 */
#ifndef KERNELS_MATCHING_BENCH_H
#define KERNELS_MATCHING_BENCH_H

#include "common/phase.h"
#include "kernels/matching/nic.h"
#include "kernels/matching/workload.h"

struct stamped {
    uint64_t stamp;
    struct match_entry entry;
};

/* Set the first group of members, and leave the rest zero. */
struct bench {
    const struct match_engine *engine;
    enum simd simd;
    bool offloaded; /* the second OpenMP thread is then the card */
    bool oversubscribed;
    /* When offloaded, the host's own work counts as PHASE_COMPUTE. Waiting, and playing the wire,
     * count as PHASE_WAIT. */
    const struct phase_hook *hook;

    struct queue_workload workload;
    struct cursor cursor;
    struct matcher matcher;
    struct nic *nic;
    struct stamped *entries; /* the queue's, then spares */
    uint64_t *stamps;        /* by entry: of the next one to be matched */
    struct stamped *spares[2 * WORKLOAD_WINDOW];
    int spare_count;
    int64_t wrong_matches;
};

double bench_memory_bytes(int depth);
/* Builds a queue. Any earlier one must have been drained. */
void bench_fill(struct bench *bench, const struct queue_workload *workload);
void bench_run(struct bench *bench, int64_t steps);
/* Matches and checks all that is left, and frees it. Accepts a bench that was never filled. */
void bench_drain(struct bench *bench);

#endif

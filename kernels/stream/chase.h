/* A pointer chase: each load gives the address of the next, so that their latencies add up. Each
 * thread follows one random cycle through all of its cache lines, which no prefetcher can guess. */
#ifndef KERNELS_STREAM_CHASE_H
#define KERNELS_STREAM_CHASE_H

#include "common/numbers.h"

#define MIN_CHASE_LINES 16

struct chase_line {
    _Alignas(LINE_BYTES) const struct chase_line *next;
    int64_t place; /* in the cycle */
    int64_t
        shuffled; /* while the cycle is built: the line that has this line's number as its place */
};

/* One thread's part. */
struct chase_lane {
    _Alignas(LINE_BYTES) const struct chase_line *at;
};

struct chase {
    int threads;
    int64_t lines; /* of each thread */
    struct chase_lane *lanes;
    int64_t loads; /* so far, by each thread */
};

/* A chase over at most `bytes` in all, with no memory yet. */
struct chase chase_plan(int threads, int64_t bytes);
int64_t chase_memory_bytes(const struct chase *chase);
/* Builds the cycles in page-aligned memory of that size. */
void chase_place(struct chase *chase, void *memory);
/* Goes on from where the last run stopped, so that it meets the lines that were used longest ago.
 */
void chase_run(struct chase *chase, int64_t loads);
/* The number of threads that are not where so many loads lead. */
int64_t chase_wrong_lanes(const struct chase *chase);

#endif

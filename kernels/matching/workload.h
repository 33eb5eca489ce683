/* The workload of the matching benchmark: a queue of depth + 1 entries, each with its own tag. One
 * step matches one of them, and puts it back at the end. Both ends of a link compute the same
 * steps, and each message carries a stamp that its receive checks. */
#ifndef KERNELS_MATCHING_WORKLOAD_H
#define KERNELS_MATCHING_WORKLOAD_H

#include "common/numbers.h"

#include <stdbool.h>

#define WORKLOAD_WINDOW 64 /* steps in flight, where they are streamed */

enum position { POSITION_LAST, POSITION_MIDDLE, POSITION_FIRST, POSITION_RANDOM };

struct queue_workload {
    int depth;
    enum position position;
    int wildcard_percent;
    int tag_stride;
    bool unexpected; /* the queue holds messages, and not receives */
    bool streams;
};

static inline int workload_tag(const struct queue_workload *workload, int entry)
{
    return (entry + 1) * workload->tag_stride; /* 0 is left for answers */
}

/* Whether its receive is for any source. Those that are, are spread evenly. */
static inline bool workload_is_wild(const struct queue_workload *workload, int entry)
{
    return entry * workload->wildcard_percent % 100 + workload->wildcard_percent >= 100;
}

/* The entries that a search in order passes, on average. */
static inline double workload_entries_ahead(const struct queue_workload *workload)
{
    return workload->position == POSITION_LAST    ? workload->depth
           : workload->position == POSITION_FIRST ? 0
                                                  : workload->depth / 2.0;
}

/* Starts at zero with each new queue. */
struct cursor {
    uint64_t seed;
    int turn;
};

/* The entries behind the match take turns, and those ahead of it stay. */
static inline int workload_next(const struct queue_workload *workload, struct cursor *cursor)
{
    if (workload->position == POSITION_RANDOM)
        return (int)((random_next(&cursor->seed) >> 32) * (uint64_t)(workload->depth + 1) >> 32);
    const int ahead = workload->position == POSITION_LAST    ? workload->depth
                      : workload->position == POSITION_FIRST ? 0
                                                             : workload->depth / 2;
    const int entry = ahead + cursor->turn;
    cursor->turn = entry == workload->depth ? 0 : cursor->turn + 1;
    return entry;
}

/* The stamp of an entry's first message. Each further one adds 1. */
static inline uint64_t first_stamp(int entry)
{
    return (uint64_t)(entry + 1) << 40;
}

#endif

/* How much of each slice of a run was spent in some state. The slices double in length as the run
 * goes on, so the memory is fixed. They start at multiples of their length, so ranks that share a
 * clock have the same slices. Times are in ticks. */
#ifndef HARNESS_USER_PROFILE_TIMELINE_H
#define HARNESS_USER_PROFILE_TIMELINE_H

#include <stdint.h>

#define TIMELINE_SLICES 32768

struct timeline {
    int shift;              /* a slice has 2^shift ticks */
    uint64_t first, latest; /* the numbers of slices */
    uint64_t in_latest;     /* not yet in `slices`, whose floats would lose small terms */
    uint64_t total;
    float slices[TIMELINE_SLICES];
};

/* Takes a zeroed timeline, or one that was in use. No interval may start before `origin`. */
void timeline_reset(struct timeline *timeline, uint64_t origin);
void timeline_add_across(struct timeline *timeline, uint64_t start, uint64_t end);

static inline void timeline_add(struct timeline *timeline, uint64_t start, uint64_t end)
{
    timeline->total += end - start;
    if (start >> timeline->shift == timeline->latest && end >> timeline->shift == timeline->latest)
        timeline->in_latest += end - start;
    else
        timeline_add_across(timeline, start, end);
}

/* Equal cells of time. */
struct grid {
    float *cells;
    int count;
    uint64_t reference;  /* a tick near the run, which keeps the next member small */
    double start, width; /* in ticks; the start is counted from the reference */
};

/* Adds the timeline's ticks, times `scale`, to the cells in which they fall. The outer cells take
 * what falls outside. */
void timeline_spread(struct timeline *timeline, const struct grid *grid, double scale);

#endif

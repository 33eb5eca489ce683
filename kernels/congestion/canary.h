/* The measured traffic, which GPCNeT calls a canary: exchanges with both neighbours on a random
 * ring, or an allreduce. The first and last word of every message are checked as it arrives, and
 * the last messages of a sample are compared whole. */
#ifndef KERNELS_CONGESTION_CANARY_H
#define KERNELS_CONGESTION_CANARY_H

#include "transports/group.h"

enum canary_test { CANARY_LATENCY, CANARY_BANDWIDTH, CANARY_ALLREDUCE, CANARY_TESTS };

#define BANDWIDTH_WINDOW 8 /* messages in flight to each neighbour */

struct canary {
    const struct group *group;
    enum canary_test test;
    int64_t words; /* in a message */
    int window;
    uint64_t *out, *in;
    int neighbours[2];
    uint64_t step, first_step; /* the second is that of the current sample */
    int64_t wrong_messages;
};

/* `bytes` is the size of a message of the bandwidth test, and a multiple of 8. */
struct canary canary_open(const struct group *group, enum canary_test test, int64_t bytes);
/* Accepts a zeroed struct. */
void canary_close(struct canary *canary);

/* These two are collective. The first forms the ring that the seed gives, makes its connections,
 * writes new messages and poisons the input. */
void canary_reset(struct canary *canary, uint64_t ring_seed);
void canary_step(struct canary *canary);
/* Compares the messages of the last step whole, and returns all that were wrong so far. */
int64_t canary_check(struct canary *canary);

#endif

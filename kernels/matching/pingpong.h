/* Runs a workload between two ranks, through a mailbox. The second rank holds the long queue. In a
 * ping-pong of posted receives the first rank holds one too, so that both directions search a
 * queue. */
#ifndef KERNELS_MATCHING_PINGPONG_H
#define KERNELS_MATCHING_PINGPONG_H

#include "kernels/matching/workload.h"
#include "transports/mailbox.h"

#define PINGPONG_LONG_BYTES (1 << 20)

/* Set the first group of members, and leave the rest zero. All calls are made by both ranks. */
struct pingpong {
    struct mailbox *box; /* with pingpong_slots and pingpong_memory_bytes */
    bool leads;
    void *memory;

    struct queue_workload workload;
    bool filled;
    struct cursor sending, receiving;
    uint64_t *inbox, *next_sent, *next_received; /* by entry */
    int vacant;                                  /* the entry whose message is sent next */
    int64_t wrong_matches;
};

int pingpong_slots(int depth);
int64_t pingpong_memory_bytes(int depth);
static inline int pingpong_matches_per_step(const struct queue_workload *workload)
{
    return workload->streams || workload->unexpected ? 1 : 2;
}

/* Builds a queue. Any earlier one must have been drained. */
bool pingpong_fill(struct pingpong *pingpong, const struct queue_workload *workload,
                   struct error *error);
bool pingpong_run(struct pingpong *pingpong, int64_t steps, struct error *error);
/* Matches and checks all that is left. Accepts one that was never filled. */
bool pingpong_drain(struct pingpong *pingpong, struct error *error);

/* With no queue: the second rank posts a long receive and asks for its message, which the first
 * sends. The caller may then compute, see whether it has landed unaided, and finish. */
bool pingpong_start_long(struct pingpong *pingpong, struct error *error);
bool pingpong_long_has_landed(const struct pingpong *pingpong);
bool pingpong_finish_long(struct pingpong *pingpong, struct error *error);

#endif

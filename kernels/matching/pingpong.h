/* Plays a workload between two ranks, through a mailbox. The second rank holds the queue. In a
 * ping-pong of posted receives the first holds one too, so that each direction is one such match.
 */
#ifndef KERNELS_MATCHING_PINGPONG_H
#define KERNELS_MATCHING_PINGPONG_H

#include "kernels/matching/workload.h"
#include "transports/mailbox.h"

#define RALLY_LONG_BYTES (1 << 20)

/* Set the first group of members, and leave the rest zero. All calls are made by both ranks. */
struct rally {
    struct mailbox *box; /* with rally_slots and rally_memory_bytes */
    bool leads;
    void *memory;

    struct workload workload;
    bool filled;
    struct cursor sending, receiving;
    uint64_t *inbox, *next_sent, *next_received; /* by entry */
    int vacant;                                  /* the entry whose message is sent next */
    int64_t wrong_matches;
};

int rally_slots(int depth);
int64_t rally_memory_bytes(int depth);
static inline int rally_matches_per_step(const struct workload *workload)
{
    return workload->streams || workload->unexpected ? 1 : 2;
}

/* Builds a queue. Any earlier one must have been drained. */
bool rally_fill(struct rally *rally, const struct workload *workload, struct error *error);
bool rally_run(struct rally *rally, int64_t steps, struct error *error);
/* Matches and checks all that is left. Accepts a rally that was never filled. */
bool rally_drain(struct rally *rally, struct error *error);

/* With no queue: the second rank posts a long receive and asks for its message, which the first
 * sends. The caller may then compute, see whether it has landed unaided, and finish. */
bool rally_start_long(struct rally *rally, struct error *error);
bool rally_long_has_landed(const struct rally *rally);
bool rally_finish_long(struct rally *rally, struct error *error);

#endif

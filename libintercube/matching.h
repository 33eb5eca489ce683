/* Matches incoming messages to receives by MPI's rules, and keeps each sender within its credit. */
#ifndef LIBINTERCUBE_MATCHING_H
#define LIBINTERCUBE_MATCHING_H

#include "libintercube/state.h"

/* These two start a request whose partner, envelope and buffer are set. A send also needs its peer,
 * which must not be gone. */
void matching_send(intercube_request *request);
void matching_receive(intercube_request *request);
/* If no message can come from `rank` any more, returns the dead peer that is the cause. */
struct peer *matching_lost_peer(const intercube_partner *partner, int rank);

/* Acts on a valid frame header. If payload follows, it gives the channel a request or an unexpected
 * message to read into. Returns how the frame breaks the protocol, or NULL. */
const char *matching_begin_frame(struct peer *peer, struct channel *channel);
/* Call when all of the payload has arrived. */
void matching_end_frame(struct peer *peer, const struct frame_in_transfer *frame);
/* Fails the receives that can no longer complete after the peer has ended, and drops its offers. */
void matching_forget(struct peer *peer);

/* Only for matching_return_credit. */
void matching_send_credit(struct peer *peer);

static inline bool credit_is_due(const struct peer *peer)
{
    return 4 * peer->owed >= peer->window;
}

/* Call when a whole message has reached its receive. Credit goes back in batches. */
static inline void matching_return_credit(struct peer *peer, int64_t bytes)
{
    peer->owed += credit_cost(bytes);
    if (credit_is_due(peer))
        matching_send_credit(peer);
}

#endif

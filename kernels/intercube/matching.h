/* Joins sends to receives, by MPI's rules, and keeps a sender within its credit. */
#ifndef KERNELS_INTERCUBE_MATCHING_H
#define KERNELS_INTERCUBE_MATCHING_H

#include "kernels/intercube/state.h"

static inline void request_end(intercube_request *request, enum intercube_code code)
{
    request->ended = true;
    request->code = code;
}

/* The request has its partner, envelope and buffer, and its peer unless it is for any rank. */
void matching_send(intercube_request *request);
void matching_receive(intercube_request *request);
/* The peer whose end means that no message will come from `rank`, or NULL. */
struct peer *matching_hopeless(const intercube_partner *partner, int rank);

/* Acts on a valid header, and gives the channel a request or an arrival if payload follows.
 * Returns a complaint, or NULL. */
const char *matching_begin_frame(struct peer *peer, struct channel *channel);
void matching_end_frame(struct peer *peer, struct channel *channel);
/* Fails the receives that a peer's end leaves without hope, and drops its offers. */
void matching_forget(struct peer *peer);

#endif

/* The life of a peer, and the frames on its channels. */
#ifndef KERNELS_INTERCUBE_PEER_H
#define KERNELS_INTERCUBE_PEER_H

#include "kernels/intercube/state.h"

/* These two make what is not there yet, and return NULL if memory ran out. */
intercube_partner *partner_named(intercube_program *program, const char *name);
struct peer *peer_of(intercube_partner *partner, int rank);
/* Sets the partner's size and token, or checks them against those that it has. */
bool partner_identify(intercube_partner *partner, int size, const char *token);
void partner_free(intercube_partner *partner);

static inline bool peer_has_channel(const struct peer *peer)
{
    return peer->channels[0].link != NULL || peer->channels[1].link != NULL;
}

/* The link that any one peer sends on, for the record; or NULL. */
const struct link *partner_link(const intercube_partner *partner);

/* Closes its channels and fails its requests. Messages that arrived whole can still be received. */
void peer_end(struct peer *peer, const char *reason);
void peer_say_goodbye(struct peer *peer);

/* Appends to the queue, and sends what the channel takes at once. */
void peer_queue(struct peer *peer, struct outgoing *outgoing);
/* Sends what it can, and reads up to the end of one frame. Returns whether anything moved. */
bool peer_progress(struct peer *peer);

#endif

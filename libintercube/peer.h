/* Creating, ending and freeing partners and their peers. */
#ifndef LIBINTERCUBE_PEER_H
#define LIBINTERCUBE_PEER_H

#include "libintercube/state.h"

/* These two create what does not exist yet. They return NULL if memory ran out. */
intercube_partner *partner_named(intercube_program *program, const char *name);
struct peer *peer_of(intercube_partner *partner, int rank);
/* Sets the partner's size and token, or checks them against those that it already has. */
bool partner_identify(intercube_partner *partner, int size, const char *token);
/* Whether the program with that token is one that we have disconnected from. */
bool partner_is_former(const intercube_program *program, const char *token);
/* Frees all that belongs to the partner, but for its interfaces and its communicator. */
void partner_free(intercube_partner *partner);
/* Takes the peers that have ended out of the list that is polled. */
void peers_drop_ended(intercube_program *program);

/* The greeting with which this rank calls the program that has `token`. */
struct greeting greeting_from(const intercube_program *program, const char *token,
                              const char *transport);

/* Returns a link on which this rank has sent to the partner, or NULL if there is none. */
const struct link *partner_link(const intercube_partner *partner);

/* Closes the peer's channels and fails its requests. Messages that have arrived whole can still be
 * received. */
void peer_end(struct peer *peer, const char *reason);

#endif

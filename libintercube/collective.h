/* Collective steps. In those that take a code, each rank passes its own result so far. If any has
 * failed, all get that rank's code and message. */
#ifndef LIBINTERCUBE_COLLECTIVE_H
#define LIBINTERCUBE_COLLECTIVE_H

#include "libintercube/state.h"

/* Waits for an MPI call on the program's communicator, given what the call returned. */
int collective_await(intercube_program *program, int started, MPI_Request *request);
/* Frees a buffer of such a call, unless the call timed out and MPI may still write to it. */
void collective_free(const intercube_program *program, void *buffer);

/* These are collective over one program. */
int collective_agree(intercube_program *program, int code);
int collective_broadcast(intercube_program *program, void *data, int64_t bytes, int root);
/* The smallest and the largest of the ranks' values. */
int collective_range(intercube_program *program, int64_t value, int64_t *min, int64_t *max);
/* Gives the other ranks a copy of the first rank's bytes, with a zero after them. */
int collective_broadcast_copy(intercube_program *program, char **data, int64_t *bytes);

/* These two are collective over both programs. */
int collective_agree_across(intercube_partner *partner, int code);
/* Tells the partner our first rank's value, and sets *theirs to its. If the partner's library is
 * too old to take part, *theirs stays as it is. */
int collective_compare(intercube_partner *partner, int64_t ours, int64_t *theirs);
/* Called by the two programs' first ranks only: swaps two buffers. The caller frees *theirs. */
int collective_exchange(intercube_partner *partner, const void *ours, int64_t bytes, int64_t max,
                        char **theirs, int64_t *their_bytes);

#endif

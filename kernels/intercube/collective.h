/* Steps that all ranks take together. Each passes its own code so far, and all get the same one
 * back, with its message. */
#ifndef KERNELS_INTERCUBE_COLLECTIVE_H
#define KERNELS_INTERCUBE_COLLECTIVE_H

#include "kernels/intercube/state.h"

/* Waits for an MPI call on the program's communicator, given what the call returned. */
int collective_await(intercube_program *program, int started, MPI_Request *request);
/* Frees a buffer of such a call, unless the call timed out and MPI may still write to it. */
void collective_free(const intercube_program *program, void *buffer);

/* Over one program. */
int collective_agree(intercube_program *program, int code);
int collective_broadcast(intercube_program *program, void *data, int64_t bytes, int root);
/* Gives the other ranks a copy of the first rank's bytes, with a zero after them. */
int collective_broadcast_copy(intercube_program *program, char **data, int64_t *bytes);

/* Over both programs. */
int collective_agree_across(intercube_partner *partner, int code);
/* Only the two first ranks: trades bytes. The caller frees *theirs. */
int collective_exchange(intercube_partner *partner, const void *ours, int64_t bytes, int64_t max,
                        char **theirs, int64_t *their_bytes);

#endif

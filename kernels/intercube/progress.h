/* Moves everything that can move, and waits: it spins briefly, yields, and then sleeps. */
#ifndef KERNELS_INTERCUBE_PROGRESS_H
#define KERNELS_INTERCUBE_PROGRESS_H

#include "kernels/intercube/state.h"

/* Set the first group of members, and leave the rest zero. */
struct patience {
    intercube_program *program;
    intercube_partner *partner; /* whose end would make the wait pointless; may be NULL */
    int rank;                   /* of that partner, or INTERCUBE_ANY_RANK */
    bool naps;                  /* what is awaited will not wake a sleeper */
    double grace_seconds;       /* beyond the timeout */

    int64_t rounds, idle_rounds;
    double started, idle_since;
};

bool progress_all(intercube_program *program);
/* Dials the rank, or for any rank one that is not gone, so that its end will be seen. */
void progress_watch(intercube_partner *partner, int rank);
/* One round of a wait. False once the timeout has passed. */
bool progress_wait(struct patience *patience);
/* Waits for one of the program's own MPI operations. After a timeout its buffers must stay. */
int progress_await_mpi(intercube_program *program, int started, MPI_Request *request);

#endif

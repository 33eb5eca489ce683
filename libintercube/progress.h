/* The progress engine: polls all peers, and waits with the backoff of transports/backoff.h. */
#ifndef LIBINTERCUBE_PROGRESS_H
#define LIBINTERCUBE_PROGRESS_H

#include "libintercube/state.h"
#include "transports/backoff.h"

/* One wait in progress. Set the first group of members, and leave the rest zero. */
struct progress_wait {
    intercube_program *program;
    intercube_partner *partner; /* the awaited program, or NULL */
    int rank;                   /* the awaited rank of it, or INTERCUBE_ANY_RANK */
    bool naps;                  /* the awaited event wakes no sleeper, so sleep only briefly */
    double grace_seconds;       /* added to the program's timeout */

    struct backoff backoff;
    int64_t rounds;
    double started;
};

/* Closes the control sockets of partners that have left, and stops polling their peers. */
void progress_notice_departures(intercube_program *program);
/* Polls every peer once. Returns whether anything moved. */
bool progress_all(intercube_program *program);
/* Connects to the rank, so that its death will be noticed. For INTERCUBE_ANY_RANK, connects to the
 * first rank that is not gone. */
void progress_watch(intercube_partner *partner, int rank);
/* Polls once, and may sleep. Returns false once the timeout has passed, or the caller was
 * interrupted. */
bool progress_wait(struct progress_wait *wait);
/* Waits for an MPI request, given the code that its call returned. After a timeout MPI may still
 * use the request's buffers, so they must not be freed. */
int progress_await_mpi(intercube_program *program, int started, MPI_Request *request);

#endif

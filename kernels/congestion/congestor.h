/* The traffic that loads the network: an all-to-all, an incast of sends, an incast of puts, or a
 * broadcast by gets. All use messages of 4 KiB, and the last three have the first rank as root. */
#ifndef KERNELS_CONGESTION_CONGESTOR_H
#define KERNELS_CONGESTION_CONGESTOR_H

#include "kernels/congestion/roles.h"
#include "transports/group.h"

#define CONGESTOR_BYTES INT64_C(4096)

struct congestor {
    const struct group *group;
    enum node_role role;
    uint64_t *out;
    uint64_t *in; /* a message from each rank; the window's memory, where there is one */
    MPI_Win window;
    MPI_Request *requests;
    uint64_t sample;
    double sent_bytes; /* that this rank has sent, put or fetched */
    int64_t wrong_messages;
};

/* All calls are collective. */
void congestor_open(struct congestor *congestor, const struct group *group, enum node_role role);
/* Accepts a zeroed struct. */
void congestor_close(struct congestor *congestor);

/* Writes new messages and poisons the input. A barrier must follow. */
void congestor_reset(struct congestor *congestor);
/* In a round, each sender sends one message to each of its receivers. */
void congestor_run(struct congestor *congestor, int64_t rounds);
/* Completes the traffic, and counts the wrong ones among the last messages from each sender. */
void congestor_finish(struct congestor *congestor);

#endif

/* The ranks of one MPI job, with collectives and waits that still work when ranks share a core. */
#ifndef TRANSPORTS_GROUP_H
#define TRANSPORTS_GROUP_H

#include <mpi.h>
#include <stdbool.h>
#include <stdint.h>

struct group {
    MPI_Comm comm;
    int rank;
    int size;
    /* Some host has more busy threads than processors. MPI waits by spinning, which would then
     * starve the rank that it waits for. */
    bool oversubscribed;
};

struct group group_of(MPI_Comm comm, bool oversubscribed);

void group_wait(const struct group *group, int count, MPI_Request *requests);
void group_barrier(const struct group *group);
/* In place, with the result on every rank. */
void group_reduce(const struct group *group, double *values, int count, MPI_Op operation);
/* An allreduce of 8 bytes whose terms follow from `number`. Returns whether the sum was right. */
bool group_sum_is_right(const struct group *group, uint64_t number);
void group_gather(const struct group *group, const void *own, int bytes, void *all);
void group_broadcast(const struct group *group, void *data, int bytes, int root);

/* Messages of any length, also past 2 GiB. */
void group_send(const struct group *group, const void *data, int64_t bytes, int peer, int tag,
                MPI_Request *request);
void group_receive(const struct group *group, void *data, int64_t bytes, int peer, int tag,
                   MPI_Request *request);
/* `bytes` to and from each rank. */
void group_alltoall(const struct group *group, const void *out, void *in, int64_t bytes);

#endif

/* Gives each communicator a number on which its members agree with no message between them. They
 * make the communicators that have the same members in the same order, so it is enough to count. */
#ifndef HARNESS_USER_PROFILE_TRACED_COMMS_H
#define HARNESS_USER_PROFILE_TRACED_COMMS_H

#include "harness/user/profile/real_mpi.h"

struct traced_comm {
    uint64_t number;
    int32_t group; /* in the trace: the ranks that the caller sends to */
    int32_t local_group;
    bool is_inter;
};

struct traced_comm traced_comm(MPI_Comm comm);
/* Notes a new communicator. It is not asked for its members, which are those of `like`. */
void traced_comm_add(MPI_Comm comm, MPI_Comm like);
void traced_comm_forget(MPI_Comm comm);

/* The peer's rank in MPI_COMM_WORLD. */
int32_t traced_comm_member(struct traced_comm comm, int peer);
/* See `channel` in struct step. */
int32_t traced_comm_channel(struct traced_comm comm, int tag);

#endif

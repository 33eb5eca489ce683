#include "transports/group.h"

#include "common/clock.h"
#include "common/numbers.h"

#include <limits.h>
#include <sched.h>

enum { YIELDS_BEFORE_SLEEP = 200 };

struct group group_of(MPI_Comm comm, bool crowded)
{
    struct group group = {.comm = comm, .crowded = crowded};
    MPI_Comm_rank(comm, &group.rank);
    MPI_Comm_size(comm, &group.size);
    return group;
}

static void wait_politely(MPI_Request *request)
{
    for (int64_t tries = 0;; tries++) {
        int done = 0;
        MPI_Test(request, &done, MPI_STATUS_IGNORE);
        if (done)
            return;
        if (tries < YIELDS_BEFORE_SLEEP)
            sched_yield();
        else
            sleep_seconds(20e-6);
    }
}

void group_wait(const struct group *group, int count, MPI_Request *requests)
{
    for (int i = 0; i < count; i++) {
        if (group->crowded)
            wait_politely(&requests[i]);
        else
            MPI_Wait(&requests[i], MPI_STATUS_IGNORE);
    }
}

void group_barrier(const struct group *group)
{
    if (!group->crowded) {
        MPI_Barrier(group->comm);
        return;
    }
    MPI_Request request;
    MPI_Ibarrier(group->comm, &request);
    wait_politely(&request);
}

void group_reduce(const struct group *group, double *values, int count, MPI_Op operation)
{
    MPI_Request request;
    MPI_Iallreduce(MPI_IN_PLACE, values, count, MPI_DOUBLE, operation, group->comm, &request);
    group_wait(group, 1, &request);
}

void group_broadcast(const struct group *group, void *data, int bytes, int root)
{
    MPI_Request request;
    MPI_Ibcast(data, bytes, MPI_BYTE, root, group->comm, &request);
    group_wait(group, 1, &request);
}

MPI_Datatype group_byte_type(int64_t bytes)
{
    MPI_Datatype parts[2] = {MPI_DATATYPE_NULL, MPI_BYTE};
    MPI_Type_contiguous((int)GIBI, MPI_BYTE, &parts[0]);
    const int counts[2] = {(int)(bytes / GIBI), (int)(bytes % GIBI)};
    const MPI_Aint offsets[2] = {0, bytes - bytes % GIBI};
    MPI_Datatype type;
    if (counts[0] == 0)
        MPI_Type_contiguous(counts[1], MPI_BYTE, &type);
    else
        MPI_Type_create_struct(2, counts, offsets, parts, &type);
    MPI_Type_commit(&type);
    MPI_Type_free(&parts[0]);
    return type;
}

void group_send(const struct group *group, const void *data, int64_t bytes, int peer, int tag,
                MPI_Request *request)
{
    if (bytes <= INT_MAX) {
        MPI_Isend(data, (int)bytes, MPI_BYTE, peer, tag, group->comm, request);
        return;
    }
    MPI_Datatype type = group_byte_type(bytes);
    MPI_Isend(data, 1, type, peer, tag, group->comm, request);
    MPI_Type_free(&type);
}

void group_receive(const struct group *group, void *data, int64_t bytes, int peer, int tag,
                   MPI_Request *request)
{
    if (bytes <= INT_MAX) {
        MPI_Irecv(data, (int)bytes, MPI_BYTE, peer, tag, group->comm, request);
        return;
    }
    MPI_Datatype type = group_byte_type(bytes);
    MPI_Irecv(data, 1, type, peer, tag, group->comm, request);
    MPI_Type_free(&type);
}

#include "transports/group.h"

#include "common/clock.h"
#include "common/numbers.h"
#include "transports/backoff.h"

#include <limits.h>

struct group group_of(MPI_Comm comm, bool oversubscribed)
{
    struct group group = {.comm = comm, .oversubscribed = oversubscribed};
    MPI_Comm_rank(comm, &group.rank);
    MPI_Comm_size(comm, &group.size);
    return group;
}

static void wait_with_backoff(MPI_Request *request)
{
    for (struct backoff backoff = {.oversubscribed = true};;) {
        int done = 0;
        MPI_Test(request, &done, MPI_STATUS_IGNORE);
        if (done)
            return;
        if (backoff_should_sleep(&backoff))
            sleep_seconds(backoff_nap_seconds(&backoff));
    }
}

void group_wait(const struct group *group, int count, MPI_Request *requests)
{
    for (int i = 0; i < count; i++) {
        if (group->oversubscribed)
            wait_with_backoff(&requests[i]);
        else
            MPI_Wait(&requests[i], MPI_STATUS_IGNORE);
    }
}

void group_barrier(const struct group *group)
{
    if (!group->oversubscribed) {
        MPI_Barrier(group->comm);
        return;
    }
    MPI_Request request;
    MPI_Ibarrier(group->comm, &request);
    wait_with_backoff(&request);
}

void group_reduce(const struct group *group, double *values, int count, MPI_Op operation)
{
    if (!group->oversubscribed) {
        MPI_Allreduce(MPI_IN_PLACE, values, count, MPI_DOUBLE, operation, group->comm);
        return;
    }
    MPI_Request request;
    MPI_Iallreduce(MPI_IN_PLACE, values, count, MPI_DOUBLE, operation, group->comm, &request);
    group_wait(group, 1, &request);
}

bool group_sum_is_right(const struct group *group, uint64_t number)
{
    const double base = (double)(number % 65536 + 1);
    double sum = base + group->rank;
    group_reduce(group, &sum, 1, MPI_SUM);
    return sum == group->size * (base + (group->size - 1) / 2.0);
}

void group_gather(const struct group *group, const void *own, int bytes, void *all)
{
    if (!group->oversubscribed) {
        MPI_Allgather(own, bytes, MPI_BYTE, all, bytes, MPI_BYTE, group->comm);
        return;
    }
    MPI_Request request;
    MPI_Iallgather(own, bytes, MPI_BYTE, all, bytes, MPI_BYTE, group->comm, &request);
    wait_with_backoff(&request);
}

void group_broadcast(const struct group *group, void *data, int bytes, int root)
{
    MPI_Request request;
    MPI_Ibcast(data, bytes, MPI_BYTE, root, group->comm, &request);
    group_wait(group, 1, &request);
}

/* MPI counts in an int, so a longer run of bytes is one element of a type of its own. */
struct run {
    int count;
    MPI_Datatype type;
};

static struct run run_of(int64_t bytes)
{
    if (bytes <= INT_MAX)
        return (struct run){(int)bytes, MPI_BYTE};
    MPI_Datatype parts[2] = {MPI_DATATYPE_NULL, MPI_BYTE};
    MPI_Type_contiguous((int)GIBI, MPI_BYTE, &parts[0]);
    const int counts[2] = {(int)(bytes / GIBI), (int)(bytes % GIBI)};
    const MPI_Aint offsets[2] = {0, bytes - bytes % GIBI};
    struct run run = {.count = 1};
    MPI_Type_create_struct(2, counts, offsets, parts, &run.type);
    MPI_Type_commit(&run.type);
    MPI_Type_free(&parts[0]);
    return run;
}

static void run_release(struct run *run)
{
    if (run->type != MPI_BYTE)
        MPI_Type_free(&run->type);
}

void group_send(const struct group *group, const void *data, int64_t bytes, int peer, int tag,
                MPI_Request *request)
{
    struct run run = run_of(bytes);
    MPI_Isend(data, run.count, run.type, peer, tag, group->comm, request);
    run_release(&run);
}

void group_receive(const struct group *group, void *data, int64_t bytes, int peer, int tag,
                   MPI_Request *request)
{
    struct run run = run_of(bytes);
    MPI_Irecv(data, run.count, run.type, peer, tag, group->comm, request);
    run_release(&run);
}

void group_alltoall(const struct group *group, const void *out, void *in, int64_t bytes)
{
    struct run run = run_of(bytes);
    if (group->oversubscribed) {
        MPI_Request request;
        MPI_Ialltoall(out, run.count, run.type, in, run.count, run.type, group->comm, &request);
        wait_with_backoff(&request);
    } else {
        MPI_Alltoall(out, run.count, run.type, in, run.count, run.type, group->comm);
    }
    run_release(&run);
}

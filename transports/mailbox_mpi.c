#include "transports/mailbox.h"

#include "common/memory.h"

#include <stdlib.h>

#define MAX_REQUESTS 200000 /* MPICH aborts at about 2^18 */

struct mpi_mailbox {
    struct mailbox box;
    struct group group;
    MPI_Request *requests;
};

static bool post(struct mailbox *box, int slot, void *data, int bytes, int tag, bool any_source,
                 struct error *error)
{
    const struct mpi_mailbox *const it = (struct mpi_mailbox *)box;
    (void)error;
    MPI_Irecv(data, bytes, MPI_BYTE, any_source ? MPI_ANY_SOURCE : 1 - it->group.rank, tag,
              it->group.comm, &it->requests[slot]);
    return true;
}

static bool wait_for(struct mailbox *box, int slot, struct error *error)
{
    const struct mpi_mailbox *const it = (struct mpi_mailbox *)box;
    (void)error;
    group_wait(&it->group, 1, &it->requests[slot]);
    return true;
}

static bool send_one(struct mailbox *box, const void *data, int bytes, int tag, struct error *error)
{
    const struct mpi_mailbox *const it = (struct mpi_mailbox *)box;
    MPI_Request request;
    (void)error;
    MPI_Isend(data, bytes, MPI_BYTE, 1 - it->group.rank, tag, it->group.comm, &request);
    group_wait(&it->group, 1, &request);
    return true;
}

static void close_box(struct mailbox *box)
{
    struct mpi_mailbox *const it = (struct mpi_mailbox *)box;
    MPI_Comm_free(&it->group.comm);
    free(it->requests);
    free(it);
}

bool mpi_mailbox_holds(int entries, int64_t largest_tag, struct error *error)
{
    const int *tag_bound = NULL;
    MPI_Comm_get_attr(MPI_COMM_WORLD, MPI_TAG_UB, &tag_bound, &(int){0});
    if (entries > MAX_REQUESTS)
        return FAIL(error, "a depth past %d can abort an MPI library", MAX_REQUESTS - 1);
    return largest_tag <= *tag_bound ||
           FAIL(error, "it needs tags up to %lld, and this MPI's end at %d", (long long)largest_tag,
                *tag_bound);
}

struct mailbox *mpi_mailbox_open(const struct mailbox_settings *settings)
{
    struct mpi_mailbox *const it = allocate(1, sizeof *it);
    *it = (struct mpi_mailbox){
        {.post = post, .wait = wait_for, .send = send_one, .close = close_box, .provider = "mpi"},
        *settings->group,
        allocate(settings->slots, sizeof(MPI_Request))};
    MPI_Comm_dup(settings->group->comm, &it->group.comm);
    return &it->box;
}

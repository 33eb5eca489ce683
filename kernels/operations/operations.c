#include "kernels/operations/operations.h"

enum { DATA_TAG = 9100, ANSWER_TAG };

static int partner_of(const struct mpi_call *it)
{
    return (it->group.rank + it->group.size / 2) % it->group.size;
}

static bool leads(const struct mpi_call *it)
{
    return it->group.rank < it->group.size / 2;
}

static unsigned char *out_of(const struct mpi_call *it)
{
    return it->out + it->offset;
}

static unsigned char *in_of(const struct mpi_call *it)
{
    return it->in + it->offset;
}

static void allreduce(const struct mpi_call *it)
{
    MPI_Allreduce(out_of(it), in_of(it), it->bytes / (int)sizeof(float), MPI_FLOAT, MPI_SUM,
                  it->group.comm);
}

static void bcast(const struct mpi_call *it)
{
    MPI_Bcast(it->group.rank == 0 ? out_of(it) : in_of(it), it->bytes, MPI_CHAR, 0, it->group.comm);
}

static void allgather(const struct mpi_call *it)
{
    MPI_Allgather(out_of(it), it->bytes, MPI_CHAR, in_of(it), it->bytes, MPI_CHAR, it->group.comm);
}

static void alltoall(const struct mpi_call *it)
{
    MPI_Alltoall(out_of(it), it->bytes, MPI_CHAR, in_of(it), it->bytes, MPI_CHAR, it->group.comm);
}

static void barrier(const struct mpi_call *it)
{
    MPI_Barrier(it->group.comm);
}

static void move_window(const struct mpi_call *it, bool sends, bool receives)
{
    MPI_Request requests[2 * WINDOW_MESSAGES];
    MPI_Status statuses[2 * WINDOW_MESSAGES];
    int count = 0;
    for (int i = 0; receives && i < WINDOW_MESSAGES; i++)
        MPI_Irecv(in_of(it) + i * call_stride(it), it->bytes, MPI_CHAR, partner_of(it), DATA_TAG,
                  it->group.comm, &requests[count++]);
    for (int i = 0; sends && i < WINDOW_MESSAGES; i++)
        MPI_Isend(out_of(it) + i * call_stride(it), it->bytes, MPI_CHAR, partner_of(it), DATA_TAG,
                  it->group.comm, &requests[count++]);
    MPI_Waitall(count, requests, statuses);
}

static void rate(const struct mpi_call *it)
{
    char answer[4] = {0};
    move_window(it, leads(it), !leads(it));
    if (leads(it))
        MPI_Recv(answer, sizeof answer, MPI_CHAR, partner_of(it), ANSWER_TAG, it->group.comm,
                 MPI_STATUS_IGNORE);
    else
        MPI_Send(answer, sizeof answer, MPI_CHAR, partner_of(it), ANSWER_TAG, it->group.comm);
}

static void bidirectional(const struct mpi_call *it)
{
    move_window(it, true, true);
}

static void put(const struct mpi_call *it)
{
    if (leads(it)) {
        MPI_Put(out_of(it), it->bytes, MPI_CHAR, partner_of(it), it->offset, it->bytes, MPI_CHAR,
                it->window);
        MPI_Win_flush(partner_of(it), it->window);
    }
}

static void get(const struct mpi_call *it)
{
    if (leads(it)) {
        MPI_Get(in_of(it), it->bytes, MPI_CHAR, partner_of(it), it->offset, it->bytes, MPI_CHAR,
                it->window);
        MPI_Win_flush(partner_of(it), it->window);
    }
}

const char *const OPERATION_NAMES[OPERATION_COUNT + 1] = {"allreduce",     "bcast",   "allgather",
                                                          "alltoall",      "barrier", "rate",
                                                          "bidirectional", "put",     "get"};

const struct mpi_operation OPERATIONS[OPERATION_COUNT] = {
    {.flow = FLOW_SUM, .run = allreduce},
    {.flow = FLOW_FROM_ROOT, .run = bcast},
    {.flow = FLOW_GATHER, .run = allgather},
    {.flow = FLOW_SCATTER, .run = alltoall},
    {.flow = FLOW_NONE, .run = barrier},
    {.flow = FLOW_UP, .messages = WINDOW_MESSAGES, .run = rate},
    {.flow = FLOW_BOTH, .messages = WINDOW_MESSAGES, .run = bidirectional},
    {.flow = FLOW_UP, .messages = 1, .one_sided = true, .run = put},
    {.flow = FLOW_DOWN, .messages = 1, .one_sided = true, .run = get},
};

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

static void allreduce(const struct mpi_call *it)
{
    MPI_Allreduce(it->out, it->in, it->bytes / (int)sizeof(float), MPI_FLOAT, MPI_SUM,
                  it->group.comm);
}

static void bcast(const struct mpi_call *it)
{
    MPI_Bcast(it->group.rank == 0 ? it->out : it->in, it->bytes, MPI_CHAR, 0, it->group.comm);
}

static void allgather(const struct mpi_call *it)
{
    MPI_Allgather(it->out, it->bytes, MPI_CHAR, it->in, it->bytes, MPI_CHAR, it->group.comm);
}

static void alltoall(const struct mpi_call *it)
{
    MPI_Alltoall(it->out, it->bytes, MPI_CHAR, it->in, it->bytes, MPI_CHAR, it->group.comm);
}

static void barrier(const struct mpi_call *it)
{
    MPI_Barrier(it->group.comm);
}

/* As in OSU's, all messages of a window use one buffer, and so hold the same bytes. */
static void move_window(const struct mpi_call *it, bool sends, bool receives)
{
    MPI_Request requests[2 * WINDOW_MESSAGES];
    MPI_Status statuses[2 * WINDOW_MESSAGES];
    int count = 0;
    for (int i = 0; receives && i < WINDOW_MESSAGES; i++)
        MPI_Irecv(it->in, it->bytes, MPI_CHAR, partner_of(it), DATA_TAG, it->group.comm,
                  &requests[count++]);
    for (int i = 0; sends && i < WINDOW_MESSAGES; i++)
        MPI_Isend(it->out, it->bytes, MPI_CHAR, partner_of(it), DATA_TAG, it->group.comm,
                  &requests[count++]);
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
        MPI_Put(it->out, it->bytes, MPI_CHAR, partner_of(it), 0, it->bytes, MPI_CHAR, it->window);
        MPI_Win_flush(partner_of(it), it->window);
    }
}

static void get(const struct mpi_call *it)
{
    if (leads(it)) {
        MPI_Get(it->in, it->bytes, MPI_CHAR, partner_of(it), 0, it->bytes, MPI_CHAR, it->window);
        MPI_Win_flush(partner_of(it), it->window);
    }
}

const char *const OPERATION_NAMES[OPERATION_COUNT + 1] = {"allreduce",     "bcast",   "allgather",
                                                          "alltoall",      "barrier", "rate",
                                                          "bidirectional", "put",     "get"};

const struct mpi_operation OPERATIONS[OPERATION_COUNT] = {
    {FLOW_SUM, 0, false, allreduce},
    {FLOW_FROM_ROOT, 0, false, bcast},
    {FLOW_GATHER, 0, false, allgather},
    {FLOW_SCATTER, 0, false, alltoall},
    {FLOW_NONE, 0, false, barrier},
    {FLOW_UP, WINDOW_MESSAGES, false, rate},
    {FLOW_BOTH, WINDOW_MESSAGES, false, bidirectional},
    {FLOW_UP, 1, true, put},
    {FLOW_DOWN, 1, true, get},
};

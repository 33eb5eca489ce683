#include "kernels/congestion/congestor.h"

#include "common/memory.h"
#include "kernels/congestion/payload.h"

#include <stdlib.h>
#include <string.h>

enum { TAG = 9310, ROOT = 0, WORDS = CONGESTOR_BYTES / 8 };

static bool is_one_sided(const struct congestor *it)
{
    return it->role == NODE_PUT_INCAST || it->role == NODE_GET_BROADCAST;
}

static uint64_t *message_from(const struct congestor *it, int sender)
{
    return it->in + (int64_t)sender * WORDS;
}

/* A rank that receives only from the root, or not at all, has room for that one message. */
static int message_count(const struct congestor *it)
{
    const bool is_incast_root = it->group->rank == ROOT && it->role != NODE_GET_BROADCAST;
    return it->role == NODE_ALLTOALL || is_incast_root ? it->group->size : 1;
}

static void alltoall(struct congestor *it)
{
    const struct group *const group = it->group;
    for (int distance = 1; distance < group->size; distance++) {
        const int from = (group->rank + group->size - distance) % group->size;
        group_receive(group, message_from(it, from), CONGESTOR_BYTES, from, TAG, &it->requests[0]);
        group_send(group, it->out, CONGESTOR_BYTES, (group->rank + distance) % group->size, TAG,
                   &it->requests[1]);
        group_wait(group, 2, it->requests);
    }
}

static void incast(struct congestor *it)
{
    const struct group *const group = it->group;
    if (group->rank != ROOT)
        group_send(group, it->out, CONGESTOR_BYTES, ROOT, TAG, it->requests);
    for (int from = 1; from < message_count(it); from++)
        group_receive(group, message_from(it, from), CONGESTOR_BYTES, from, TAG,
                      &it->requests[from - 1]);
    group_wait(group, group->rank == ROOT ? group->size - 1 : 1, it->requests);
}

static void get_from_root(struct congestor *it, int words)
{
    MPI_Rget(message_from(it, ROOT), words, MPI_UINT64_T, ROOT, 0, words, MPI_UINT64_T, it->window,
             it->requests);
    group_wait(it->group, 1, it->requests);
}

/* A flush spins. Where ranks share a core, a get that queues behind the put does the waiting. */
static void put_incast(struct congestor *it)
{
    if (it->group->rank == ROOT)
        return;
    MPI_Put(it->out, WORDS, MPI_UINT64_T, ROOT, (MPI_Aint)it->group->rank * WORDS, WORDS,
            MPI_UINT64_T, it->window);
    if (it->group->oversubscribed)
        get_from_root(it, 1);
    else
        MPI_Win_flush(ROOT, it->window);
}

static void get_broadcast(struct congestor *it)
{
    if (it->group->rank != ROOT)
        get_from_root(it, WORDS);
}

void congestor_run(struct congestor *congestor, int64_t rounds)
{
    static void (*const ROUNDS[CONGESTORS])(struct congestor *) = {alltoall, incast, put_incast,
                                                                   get_broadcast};
    const struct group *const group = congestor->group;
    for (int64_t round = 0; round < rounds; round++)
        ROUNDS[congestor->role](congestor);
    const int messages = congestor->role == NODE_ALLTOALL ? group->size - 1 : group->rank != ROOT;
    congestor->sent_bytes += (double)(rounds * messages * CONGESTOR_BYTES);
}

void congestor_open(struct congestor *congestor, const struct group *group, enum node_role role)
{
    *congestor = (struct congestor){.group = group,
                                    .role = role,
                                    .out = allocate(1, CONGESTOR_BYTES),
                                    .requests = allocate(group->size, sizeof(MPI_Request))};
    if (!is_one_sided(congestor)) {
        congestor->in = allocate(message_count(congestor), CONGESTOR_BYTES);
        return;
    }
    MPI_Win_allocate(message_count(congestor) * CONGESTOR_BYTES, sizeof *congestor->in,
                     MPI_INFO_NULL, group->comm, (void *)&congestor->in, &congestor->window);
    MPI_Win_lock_all(MPI_MODE_NOCHECK, congestor->window);
}

void congestor_close(struct congestor *congestor)
{
    if (is_one_sided(congestor)) {
        MPI_Win_unlock_all(congestor->window);
        MPI_Win_free(&congestor->window);
    } else {
        free(congestor->in);
    }
    free(congestor->out);
    free(congestor->requests);
}

void congestor_reset(struct congestor *congestor)
{
    const int rank = congestor->group->rank;
    payload_fill(congestor->out, WORDS, rank, ++congestor->sample);
    memset(congestor->in, 0, (size_t)(message_count(congestor) * CONGESTOR_BYTES));
    if (rank < message_count(congestor)) /* its own message, which the others may fetch */
        memcpy(message_from(congestor, rank), congestor->out, CONGESTOR_BYTES);
    if (is_one_sided(congestor))
        MPI_Win_sync(congestor->window);
}

void congestor_finish(struct congestor *congestor)
{
    if (is_one_sided(congestor)) {
        MPI_Win_flush(ROOT, congestor->window);
        group_barrier(congestor->group);
        MPI_Win_sync(congestor->window);
    }
    const bool receives = congestor->role == NODE_GET_BROADCAST || message_count(congestor) > 1;
    for (int from = 0; receives && from < message_count(congestor); from++)
        congestor->wrong_messages +=
            !payload_is_right(message_from(congestor, from), 0, WORDS, from, congestor->sample);
}

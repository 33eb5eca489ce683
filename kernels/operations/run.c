#include "kernels/operations/run.h"

#include "common/clock.h"
#include "common/memory.h"

#include <stdlib.h>
#include <string.h>

enum { DATA_TAG = 9100, REPLY_TAG };

/* A message as MPI's calls take it. */
struct envelope {
    void *data;
    int count;
    MPI_Datatype type;
    int peer, tag;
};

static struct envelope envelope_of(struct mpi_call *call, const struct mpi_message *message)
{
    if (message->is_reply)
        return (struct envelope){call->reply, sizeof call->reply, MPI_CHAR, message->peer,
                                 REPLY_TAG};
    return (struct envelope){(message->sends ? call->out : call->in) + call->offset +
                                 message->start,
                             call_elements(call), call->datatype, message->peer, DATA_TAG};
}

static bool is_persistent(const struct mpi_call *call)
{
    return call->mode == MODE_PERSISTENT || call->operation->partitioned;
}

/* Posts a message, or makes its persistent request. */
static void make_request(struct mpi_call *call, int index)
{
    const bool sends = call->messages[index].sends;
    const struct envelope it = envelope_of(call, &call->messages[index]);
    MPI_Comm comm = call->group.comm;
    MPI_Request *const request = &call->requests[index];
#if HAS_MPI_4
    if (call->operation->partitioned && index == 0) {
        if (sends)
            MPI_Psend_init(it.data, call->window_messages, it.count, it.type, it.peer, it.tag, comm,
                           MPI_INFO_NULL, request);
        else
            MPI_Precv_init(it.data, call->window_messages, it.count, it.type, it.peer, it.tag, comm,
                           MPI_INFO_NULL, request);
        return;
    }
#endif
    if (sends)
        (is_persistent(call) ? MPI_Send_init : MPI_Isend)(it.data, it.count, it.type, it.peer,
                                                          it.tag, comm, request);
    else
        (is_persistent(call) ? MPI_Recv_init : MPI_Irecv)(it.data, it.count, it.type, it.peer,
                                                          it.tag, comm, request);
}

static int step_end(const struct mpi_call *call, int first)
{
    while (!call->messages[first].ends_step)
        first++;
    return first + 1;
}

/* MPI has a blocking call for one message, and for one in each direction. */
static bool step_blocks(const struct mpi_call *call, int first, int end)
{
    return call->mode == MODE_BLOCKING && !call->operation->partitioned && end - first <= 2 &&
           (!call->operation->windowed || call->messages[first].is_reply);
}

static void run_blocking_step(struct mpi_call *call, int first, int end)
{
    const struct envelope it = envelope_of(call, &call->messages[first]);
    if (end - first == 2) {
        const struct envelope out = envelope_of(call, &call->messages[first + 1]);
        MPI_Sendrecv(out.data, out.count, out.type, out.peer, out.tag, it.data, it.count, it.type,
                     it.peer, it.tag, call->group.comm, MPI_STATUS_IGNORE);
    } else if (call->messages[first].sends) {
        MPI_Send(it.data, it.count, it.type, it.peer, it.tag, call->group.comm);
    } else {
        MPI_Recv(it.data, it.count, it.type, it.peer, it.tag, call->group.comm, MPI_STATUS_IGNORE);
    }
}

static void start_step(struct mpi_call *call, int first, int end)
{
    if (step_blocks(call, first, end)) {
        run_blocking_step(call, first, end);
    } else if (is_persistent(call)) {
        MPI_Startall(end - first, call->requests + first);
    } else {
        for (int i = first; i < end; i++)
            make_request(call, i);
    }
#if HAS_MPI_4
    for (int i = 0; call->operation->partitioned && first == 0 && call_leads(call) &&
                    i < call->window_messages;
         i++)
        MPI_Pready(i, call->requests[0]);
#endif
}

static void finish_messages(struct mpi_call *call)
{
    for (int first = 0, end = 0; first < call->message_count; first = end) {
        end = step_end(call, first);
        if (first > 0)
            start_step(call, first, end);
        if (!step_blocks(call, first, end))
            MPI_Waitall(end - first, call->requests + first, call->statuses);
    }
}

static void open_epoch(const struct mpi_call *call)
{
    if (call->sync == SYNC_FENCE)
        MPI_Win_fence(MPI_MODE_NOPRECEDE, call->window);
    else if (call->sync == SYNC_POST_START)
        (call_leads(call) ? MPI_Win_start : MPI_Win_post)(call->partner, 0, call->window);
    else if (call->sync == SYNC_LOCK && call_leads(call))
        MPI_Win_lock(MPI_LOCK_SHARED, call_partner(call), 0, call->window);
}

static void close_epoch(const struct mpi_call *call)
{
    if (call->sync == SYNC_FENCE)
        MPI_Win_fence(MPI_MODE_NOSUCCEED, call->window);
    else if (call->sync == SYNC_POST_START)
        (call_leads(call) ? MPI_Win_complete : MPI_Win_wait)(call->window);
    else if (call_leads(call))
        (call->sync == SYNC_LOCK ? MPI_Win_unlock : MPI_Win_flush)(call_partner(call),
                                                                   call->window);
}

void call_start(struct mpi_call *call)
{
    const enum family family = call->operation->family;
    if (family == FAMILY_POINT_TO_POINT) {
        start_step(call, 0, step_end(call, 0));
    } else if (family == FAMILY_ONE_SIDED) {
        open_epoch(call);
        if (call_leads(call))
            call->operation->issue(call);
    } else if (call->mode == MODE_PERSISTENT) {
        MPI_Start(call->requests);
    } else {
        call->operation->issue(call);
    }
}

void call_finish(struct mpi_call *call)
{
    if (call->operation->family == FAMILY_POINT_TO_POINT)
        finish_messages(call);
    else if (call->operation->family == FAMILY_ONE_SIDED)
        close_epoch(call);
    else if (call->mode != MODE_BLOCKING)
        MPI_Wait(call->requests, MPI_STATUS_IGNORE);
}

void call_run(void *call)
{
    call_start(call);
    call_finish(call);
}

static void open_datatype(struct mpi_call *call)
{
    const MPI_Datatype types[] = {
        [TYPE_CHAR] = MPI_CHAR,   [TYPE_INT] = MPI_INT32_T,   [TYPE_LONG] = MPI_INT64_T,
        [TYPE_FLOAT] = MPI_FLOAT, [TYPE_DOUBLE] = MPI_DOUBLE, [TYPE_STRIDED] = MPI_DOUBLE};
    call->datatype = types[call->type];
    if (call->type == TYPE_STRIDED) {
        MPI_Type_create_resized(MPI_DOUBLE, 0, element_extent(call->type), &call->datatype);
        MPI_Type_commit(&call->datatype);
    }
    call->datatypes = allocate(call->in_blocks.count, sizeof(MPI_Datatype));
    for (int i = 0; i < call->in_blocks.count; i++)
        call->datatypes[i] = call->datatype;
}

/* A follower's buffer is its window. */
static void open_window(struct mpi_call *call)
{
    unsigned char *memory = NULL;
    MPI_Win_allocate(call_buffer_bytes(call, true), 1, MPI_INFO_NULL, call->group.comm, &memory,
                     &call->window);
    if (call->sync == SYNC_FLUSH)
        MPI_Win_lock_all(0, call->window);
    memset(memory, 0, (size_t)call_buffer_bytes(call, true));
    if (!call_leads(call))
        *(call->operation->receivers == TO_FOLLOWERS ? &call->in : &call->out) = memory;
    MPI_Group all;
    MPI_Comm_group(call->group.comm, &all);
    MPI_Group_incl(all, 1, (const int[]){call_partner(call)}, &call->partner);
    MPI_Group_free(&all);
}

static bool has_ring(const struct mpi_call *call)
{
    return call->operation->family == FAMILY_COLLECTIVE &&
           call->operation->sources == FROM_NEIGHBOURS;
}

static int request_count(const struct mpi_call *call)
{
    return (int)larger(call->message_count, 1);
}

void call_open(struct mpi_call *call)
{
    call_lay_out(call);
    open_datatype(call);
    call->requests = allocate(request_count(call), sizeof(MPI_Request));
    call->statuses = allocate(request_count(call), sizeof *call->statuses);
    if (has_ring(call)) {
        const int neighbours[] = {call_neighbour(call, 0), call_neighbour(call, 1)};
        const int weights[] = {1, 1};
        MPI_Dist_graph_create_adjacent(call->group.comm, call_neighbours(call), neighbours, weights,
                                       call_neighbours(call), neighbours, weights, MPI_INFO_NULL, 0,
                                       &call->ring);
    }
    if (call->operation->family == FAMILY_ONE_SIDED)
        open_window(call);
    if (call->operation->family == FAMILY_COLLECTIVE && is_persistent(call))
        call->operation->issue(call);
    for (int i = 0; is_persistent(call) && i < call->message_count; i++)
        make_request(call, i);
    call->is_open = true;
}

void call_close(struct mpi_call *call)
{
    if (!call->is_open)
        return;
    for (int i = 0; is_persistent(call) && i < request_count(call); i++)
        MPI_Request_free(&call->requests[i]);
    if (call->operation->family == FAMILY_ONE_SIDED) {
        if (call->sync == SYNC_FLUSH)
            MPI_Win_unlock_all(call->window);
        MPI_Win_free(&call->window);
        MPI_Group_free(&call->partner);
    }
    if (has_ring(call))
        MPI_Comm_free(&call->ring);
    if (call->type == TYPE_STRIDED)
        MPI_Type_free(&call->datatype);
    free(call->datatypes);
    free(call->requests);
    free(call->statuses);
    call_free_layout(call);
}

/* MPI_Win_sync needs a lock, and only sync=flush holds one all the time. */
void call_sync_window(const struct mpi_call *call)
{
    if (call->operation->family != FAMILY_ONE_SIDED)
        return;
    if (call->sync != SYNC_FLUSH)
        MPI_Win_lock(MPI_LOCK_SHARED, call->group.rank, 0, call->window);
    MPI_Win_sync(call->window);
    if (call->sync != SYNC_FLUSH)
        MPI_Win_unlock(call->group.rank, call->window);
}

bool call_runs_apart(const struct mpi_call *call)
{
    return call->operation->sources != FROM_NOBODY &&
           (call->operation->family == FAMILY_COLLECTIVE || call->data == DATA_FRESH);
}

double call_repeat(struct mpi_call *call, const struct call_runner *runner, int64_t iterations)
{
    const bool apart = call_runs_apart(call);
    const bool times_each = apart || runner->seconds_of_each != NULL;
    const double first_start = clock_seconds();
    double seconds = 0;
    for (int64_t i = 0; i < iterations; i++) {
        call_advance(call, i == iterations - 1);
        if (!times_each) {
            runner->run(runner->state);
            continue;
        }
        if (call->data == DATA_FRESH) {
            data_rewrite(runner->out + call->offset,
                         call_sends(call) ? call_bytes(call, false) : 0);
            call_sync_window(call);
            group_barrier(&call->group);
        }
        const double start = clock_seconds();
        runner->run(runner->state);
        const double own = clock_seconds() - start;
        seconds += own;
        if (runner->seconds_of_each != NULL)
            runner->seconds_of_each[i] = own;
        if (apart)
            group_barrier(&call->group);
    }
    return times_each ? seconds : clock_seconds() - first_start;
}

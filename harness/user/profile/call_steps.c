/* Turns the arguments of a call that starts communication into steps. */
#include "harness/user/profile/operation.h"

#include "harness/user/profile/groups.h"
#include "harness/user/profile/trace.h"

#include <string.h>

#define AGREEMENT_BYTES 8 /* of the allreduce that stands for making a communicator */

/* With a wildcard, the step does nothing until the status says which message came. The status of
 * MPI_Isendrecv is not reliable. */
static void add_receive(const struct call *call, struct operation *it)
{
    const int source = argument(call, 's').integer;
    const int tag = argument(call, 'G').integer;
    if (source == MPI_PROC_NULL)
        return;
    const bool has_wildcard = source == MPI_ANY_SOURCE || tag == MPI_ANY_TAG;
    it->takes_status = !(has(call, 'p') && has(call, 'i'));
    if (has_wildcard && !it->takes_status)
        trace_refuse("it calls %s with a wildcard, which cannot be replayed", call->function->name);
    trace.header.has_choices |= trace.is_open && source == MPI_ANY_SOURCE;
    operation_add(it, has_wildcard ? (struct step){0}
                                   : message_step(STEP_RECEIVE, it->comm, source, tag, 0));
}

static void add_send(const struct call *call, struct operation *it)
{
    const char *const name = call->function->name;
    const enum step_kind kind = strcasestr(name, "ssend") != NULL   ? STEP_SYNCHRONOUS_SEND
                                : strcasestr(name, "bsend") != NULL ? STEP_BUFFERED_SEND
                                                                    : STEP_SEND;
    const int peer = argument(call, 'p').integer;
    if (peer != MPI_PROC_NULL)
        operation_add(it, message_step(kind, it->comm, peer, argument(call, 'g').integer,
                                       buffer_bytes(call, block_bytes(call, SENT, 0))));
}

/* SimGrid has no such collectives, and MPI libraries too just post every message. */
static void add_neighbours(const struct call *call, struct operation *it)
{
    const struct known_group *const group = group_neighbours(argument(call, 'c').comm);
    for (int i = 0; i < group->source_count; i++)
        operation_add(it,
                      message_step(STEP_RECEIVE, it->comm, group->sources[i], COLLECTIVE_TAG, 0));
    for (int i = 0; i < group->neighbour_count; i++)
        operation_add(it, message_step(STEP_SEND, it->comm, group->neighbours[i], COLLECTIVE_TAG,
                                       buffer_bytes(call, block_bytes(call, SENT, i))));
}

/* The members of the group must agree on the step's size, unless it has sizes. */
static struct step *add_on_group(const struct call *call, struct operation *it, enum step_kind kind)
{
    return operation_add(it, (struct step){.kind = (uint8_t)kind,
                                           .peer = has(call, 'r') ? argument(call, 'r').integer : 0,
                                           .channel = it->comm.group});
}

static void add_sizes(const struct call *call, struct step *step, int size, struct side sent,
                      struct side received)
{
    step->sizes = trace_add_numbers(2 * size);
    int64_t sums[2] = {0};
    for (int i = 0; i < 2 * size; i++) {
        const int32_t bytes =
            buffer_bytes(call, block_bytes(call, i < size ? sent : received, i % size));
        trace.numbers[step->sizes + i] = bytes;
        buffer_bytes(call, sums[i / size] += bytes);
    }
}

static enum step_kind kind_of(const struct call *call)
{
    const bool varies = has(call, 'v') || has(call, 'V');
    switch (call->function->pattern) {
    case BROADCASTS:
        return STEP_BCAST;
    case REDUCES:
        return has(call, 'r') ? STEP_REDUCE : STEP_ALLREDUCE;
    case SCANS:
        return STEP_SCAN;
    case GATHERS:
        return (has(call, 'r') ? STEP_GATHER : STEP_ALLGATHER) + varies;
    case SCATTERS:
        return STEP_SCATTER + varies;
    case SENDS_TO_ALL:
        return STEP_ALLTOALL + varies;
    case REDUCES_AND_SCATTERS:
        return STEP_REDUCE_SCATTER;
    default:
        return STEP_BARRIER;
    }
}

/* Only the arguments that count on this rank are valid. */
static void add_collective(const struct call *call, struct operation *it)
{
    const enum step_kind kind = kind_of(call);
    struct step *const step = add_on_group(call, it, kind);
    const struct known_group *const group = group_of_comm(argument(call, 'c').comm);
    const enum pattern pattern = call->function->pattern;
    const bool is_leaf = has(call, 'r') && step->peer != group->rank;
    if (kind == STEP_BARRIER)
        return;
    const bool has_only_result =
        pattern == SCATTERS ? is_leaf
                            : (pattern == GATHERS || pattern == SENDS_TO_ALL) && is_in_place(call);
    const struct side own = has_only_result ? RECEIVED : SENT;
    step->bytes = buffer_bytes(call, block_bytes(call, own, group->rank));
    if (kind == STEP_ALLGATHERV || (kind == STEP_GATHERV && !is_leaf))
        add_sizes(call, step, group->size, RECEIVED, RECEIVED);
    else if (kind == STEP_REDUCE_SCATTER || (kind == STEP_SCATTERV && !is_leaf))
        add_sizes(call, step, group->size, SENT, SENT);
    else if (kind == STEP_ALLTOALLV)
        add_sizes(call, step, group->size, own, RECEIVED);
    else if (kind >= STEP_GATHER && kind != STEP_GATHERV && kind != STEP_SCATTERV)
        buffer_bytes(call, (int64_t)step->bytes * group->size);
}

/* The ranks of the old communicator agree on the new one, or else those of the new one do. */
static void add_new_comm(const struct call *call, struct operation *it)
{
    const MPI_Comm made = *(const MPI_Comm *)argument(call, 'e').pointer;
    if (made != MPI_COMM_NULL)
        traced_comm_add(made, has(call, 'i') ? argument(call, 'c').comm : made);
    if (!has(call, 'c')) {
        if (made == MPI_COMM_NULL)
            return;
        it->comm = traced_comm(made);
    }
    if (!it->comm.is_inter)
        add_on_group(call, it, STEP_ALLREDUCE)->bytes = buffer_bytes(call, AGREEMENT_BYTES);
}

struct operation operation_of(const struct call *call)
{
    const enum pattern pattern = call->function->pattern;
    struct operation it = {0};
    if (has(call, 'c'))
        it.comm = traced_comm(argument(call, 'c').comm);
    if (has(call, 's'))
        add_receive(call, &it);
    if (pattern == SENDS_TO_PEER)
        add_send(call, &it);
    else if (pattern == SENDS_TO_NEIGHBOURS)
        add_neighbours(call, &it);
    else if (pattern == MAKES_COMM)
        add_new_comm(call, &it);
    else if (pattern >= SYNCHRONISES && it.comm.is_inter)
        operation_add_intergroup(&it, call);
    else if (pattern >= SYNCHRONISES)
        add_collective(call, &it);
    return it;
}

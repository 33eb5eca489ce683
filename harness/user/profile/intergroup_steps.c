/* SimGrid has no intercommunicators. MPI libraries make their collectives from messages between the
 * groups and from collectives within each, whose first rank is its leader, and so do these. */
#include "harness/user/profile/operation.h"

#include "harness/user/profile/groups.h"
#include "harness/user/profile/trace.h"

#define LEADER 0

struct building {
    struct operation *operation;
    const struct call *call;
    const struct known_group *group;
};

static struct step *add_message(const struct building *it, enum step_kind kind, int peer,
                                int64_t bytes)
{
    return operation_add(it->operation,
                         message_step(kind, it->operation->comm, peer, COLLECTIVE_TAG,
                                      buffer_bytes(it->call, bytes)));
}

/* Returns the bytes of all. */
static int64_t add_with_each(const struct building *it, enum step_kind kind)
{
    int64_t total = 0;
    for (int peer = 0; peer < it->group->size; peer++) {
        const int64_t bytes = block_bytes(it->call, kind == STEP_SEND ? SENT : RECEIVED, peer);
        total += add_message(it, kind, peer, bytes)->bytes;
    }
    return total;
}

static void add_local(const struct building *it, enum step_kind kind, int64_t bytes)
{
    if (has(it->call, 'i') || has(it->call, 'q'))
        trace_refuse("it calls %s on an intercommunicator, which cannot be replayed",
                     it->call->function->name);
    operation_add(it->operation, (struct step){.kind = (uint8_t)kind,
                                               .starts_call = true,
                                               .peer = LEADER,
                                               .channel = it->operation->comm.local_group,
                                               .bytes = buffer_bytes(it->call, bytes)});
}

static void add_rooted(const struct building *it, int root)
{
    const enum pattern pattern = it->call->function->pattern;
    const bool is_leader = it->group->rank == LEADER;
    const bool spreads = pattern == BROADCASTS || pattern == SCATTERS;
    const bool is_whole = pattern == BROADCASTS || pattern == REDUCES;
    if (root == MPI_ROOT && !is_whole) {
        add_with_each(it, spreads ? STEP_SEND : STEP_RECEIVE);
        return;
    }
    const int64_t bytes = block_bytes(it->call, pattern == SCATTERS ? RECEIVED : SENT, 0);
    if (root == MPI_ROOT) {
        add_message(it, spreads ? STEP_SEND : STEP_RECEIVE, LEADER, bytes);
        return;
    }
    if (pattern == REDUCES)
        add_local(it, STEP_REDUCE, bytes);
    if (is_leader || !is_whole)
        add_message(it, spreads ? STEP_RECEIVE : STEP_SEND, root, bytes)->starts_call = is_whole;
    if (pattern == BROADCASTS)
        add_local(it, STEP_BCAST, bytes);
}

static void add_allgather(const struct building *it)
{
    int64_t total = 0;
    for (int peer = 0; peer < it->group->size; peer++)
        total += block_bytes(it->call, RECEIVED, peer);
    if (it->group->rank == LEADER)
        add_with_each(it, STEP_RECEIVE);
    add_message(it, STEP_SEND, LEADER, block_bytes(it->call, SENT, 0));
    add_local(it, STEP_BCAST, total);
}

static void add_allreduce(const struct building *it, int64_t bytes)
{
    add_local(it, STEP_REDUCE, bytes);
    if (it->group->rank == LEADER) {
        add_message(it, STEP_RECEIVE, LEADER, bytes)->starts_call = true;
        add_message(it, STEP_SEND, LEADER, bytes);
    }
    add_local(it, STEP_BCAST, bytes);
}

void operation_add_intergroup(struct operation *operation, const struct call *call)
{
    const struct building it = {operation, call, group_of_comm(argument(call, 'c').comm)};
    const enum pattern pattern = call->function->pattern;
    if (has(call, 'r')) {
        if (argument(call, 'r').integer != MPI_PROC_NULL)
            add_rooted(&it, argument(call, 'r').integer);
    } else if (pattern == SENDS_TO_ALL) {
        add_with_each(&it, STEP_RECEIVE);
        add_with_each(&it, STEP_SEND);
    } else if (pattern == GATHERS) {
        add_allgather(&it);
    } else if (pattern == REDUCES || pattern == SYNCHRONISES) {
        add_allreduce(&it, pattern == REDUCES ? block_bytes(call, SENT, 0) : 1);
    } else {
        trace_refuse("it calls %s on an intercommunicator, which cannot be replayed",
                     call->function->name);
    }
}

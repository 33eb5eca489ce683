#include "harness/user/profile/operation.h"

#include "common/memory.h"
#include "harness/user/profile/trace.h"

struct step *operation_add(struct operation *it, struct step step)
{
    it->steps = grow(it->steps, it->count, sizeof step);
    it->steps[it->count] = step;
    return &it->steps[it->count++];
}

/* SimGrid counts a buffer's bytes in an int. */
int32_t buffer_bytes(const struct call *call, int64_t bytes)
{
    if (bytes > INT32_MAX)
        trace_refuse("its %s moves 2 GiB or more at once, which cannot be replayed",
                     call->function->name);
    trace.header.largest_bytes = larger(trace.header.largest_bytes, bytes);
    return (int32_t)bytes;
}

/* The replay takes a message's size from its send, and ignores that of a receive. */
struct step message_step(enum step_kind kind, struct traced_comm comm, int peer, int tag,
                         int64_t bytes)
{
    if (peer == MPI_PROC_NULL)
        return (struct step){0};
    return (struct step){.kind = (uint8_t)kind,
                         .peer = traced_comm_member(comm, peer),
                         .channel = traced_comm_channel(comm, tag),
                         .bytes = (int32_t)smaller(bytes, INT32_MAX)};
}

void step_receive(struct step *step, struct traced_comm comm, const MPI_Status *status)
{
    const struct step seen =
        message_step(STEP_RECEIVE, comm, status->MPI_SOURCE, status->MPI_TAG, 0);
    step->kind = seen.kind;
    step->peer = seen.peer;
    step->channel = seen.channel;
}

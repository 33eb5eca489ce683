#include "harness/user/profile/sending.h"

#include "common/memory.h"
#include "harness/user/profile/call.h"
#include "harness/user/profile/groups.h"

static int64_t all_bytes(const struct call *call, struct side side, int peers)
{
    if (!has(call, side.counts))
        return peers * block_bytes(call, side, 0);
    int64_t bytes = 0;
    for (int peer = 0; peer < peers; peer++)
        bytes += block_bytes(call, side, peer);
    return bytes;
}

static struct known_group *group_of_call(const struct call *call)
{
    return has(call, 'c') ? group_of_comm(argument(call, 'c').comm)
                          : group_of_window(argument(call, 'w').window);
}

static void describe_message(const struct call *call, bool fetches, struct sending *it)
{
    const int peer = argument(call, 'p').integer;
    if (peer == MPI_PROC_NULL)
        return;
    const bool only_reads = has(call, 'o') && argument(call, 'o').operation == MPI_NO_OP;
    it->bytes = only_reads && has(call, RECEIVED.count) ? block_bytes(call, RECEIVED, 0)
                                                        : block_bytes(call, SENT, 0);
    it->size = it->message_bytes = it->bytes;
    it->messages = it->flow_count = 1;
    it->flow = (struct flow){group_world_rank(group_of_call(call), peer), fetches || only_reads,
                             it->bytes};
}

static void describe_neighbours(const struct call *call, struct sending *it)
{
    struct known_group *const group = group_neighbours(argument(call, 'c').comm);
    it->flows = allocate(group->neighbour_count + 1, sizeof *it->flows);
    for (int i = 0; i < group->neighbour_count; i++) {
        if (group->neighbours[i] == MPI_PROC_NULL)
            continue;
        const int64_t bytes = block_bytes(call, SENT, i);
        it->flows[it->flow_count++] =
            (struct flow){group_world_rank(group, group->neighbours[i]), .bytes = bytes};
        it->bytes += bytes;
    }
    it->messages = it->flow_count;
    it->message_bytes = it->bytes;
    it->size = it->messages > 0 ? it->bytes / it->messages : 0;
}

/* In an intercommunicator, the root's own group contributes nothing to a gather or a reduction, and
 * but for the root takes no part at all. */
static void describe_collective(const struct call *call, enum pattern pattern, struct sending *it)
{
    const struct known_group *const group = group_of_call(call);
    const int root = has(call, 'r') ? argument(call, 'r').integer : 0;
    if (root == MPI_PROC_NULL)
        return;
    const bool is_root = group->is_inter ? root == MPI_ROOT : root == group->rank;
    const bool only_receives = root == MPI_ROOT;
    int64_t blocks = group->rounds; /* that pass through the busiest rank */
    if (pattern == BROADCASTS || pattern == REDUCES || pattern == SCANS) {
        it->size = block_bytes(call, SENT, 0);
        it->bytes = (pattern == BROADCASTS ? is_root : !only_receives) ? it->size : 0;
    } else if (pattern == GATHERS) {
        it->size = only_receives       ? all_bytes(call, RECEIVED, group->size) / group->size
                   : is_in_place(call) ? block_bytes(call, RECEIVED, group->rank)
                                       : block_bytes(call, SENT, 0);
        it->bytes = only_receives ? 0 : it->size;
        blocks = group->size - 1;
    } else if (pattern == SCATTERS && !is_root) {
        it->size = block_bytes(call, RECEIVED, 0);
        blocks = group->size - 1;
    } else if (pattern != SYNCHRONISES) {
        const int peers = pattern == REDUCES_AND_SCATTERS ? group->local_size : group->size;
        it->bytes =
            all_bytes(call, pattern == SENDS_TO_ALL && is_in_place(call) ? RECEIVED : SENT, peers);
        it->size = it->bytes / peers;
        blocks = peers - 1;
    }
    it->messages = group->rounds;
    it->message_bytes = blocks * it->size;
}

void sending_describe(const struct entry_point *point, const union argument *arguments,
                      struct sending *sending)
{
    const struct call call = call_of(point, arguments);
    const enum pattern pattern = FUNCTIONS[point->function].pattern;
    if (pattern == SENDS_TO_PEER || pattern == FETCHES_FROM_PEER)
        describe_message(&call, pattern == FETCHES_FROM_PEER, sending);
    else if (pattern == SENDS_TO_NEIGHBOURS)
        describe_neighbours(&call, sending);
    else if (pattern >= SYNCHRONISES && pattern <= SENDS_TO_ALL)
        describe_collective(&call, pattern, sending);
}

const MPI_Request *sending_request(const struct entry_point *point, const union argument *arguments)
{
    const struct call call = call_of(point, arguments);
    return has(&call, 'q') ? argument(&call, 'q').pointer : NULL;
}

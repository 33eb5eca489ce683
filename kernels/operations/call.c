#include "kernels/operations/call.h"

#include "common/memory.h"

#include <stdlib.h>

int element_bytes(enum element_type type)
{
    static const int BYTES[] = {[TYPE_CHAR] = 1,  [TYPE_INT] = 4,    [TYPE_LONG] = 8,
                                [TYPE_FLOAT] = 4, [TYPE_DOUBLE] = 8, [TYPE_STRIDED] = 8};
    return BYTES[type];
}

int element_extent(enum element_type type)
{
    return element_bytes(type) * (type == TYPE_STRIDED ? 2 : 1);
}

bool call_has_root(const struct mpi_operation *operation)
{
    return operation->sources == FROM_ROOT || operation->receivers == TO_ROOT;
}

bool call_sends(const struct mpi_call *call)
{
    const struct mpi_operation *const operation = call->operation;
    if (operation->receivers == TO_LEADERS || operation->receivers == TO_FOLLOWERS)
        return !call_receives(call);
    return operation->sources == FROM_ROOT ? call->group.rank == call->root
                                           : operation->sources != FROM_NOBODY;
}

bool call_receives(const struct mpi_call *call)
{
    const enum sources sources = call->operation->sources;
    switch (call->operation->receivers) {
    case TO_ROOT:
        return call->group.rank == call->root;
    case TO_ALL_BUT_ROOT:
        return call->group.rank != call->root;
    case TO_LEADERS:
        return call_leads(call);
    case TO_FOLLOWERS:
        return !call_leads(call);
    default:
        return sources != FROM_NOBODY && (sources != FROM_LOWER || call->group.rank > 0);
    }
}

/* On a ring of two, both neighbours are one rank, which a graph communicator lists only once. */
int call_neighbours(const struct mpi_call *call)
{
    return call->group.size > 2 || call->operation->family != FAMILY_COLLECTIVE ? 2 : 1;
}

int call_neighbour(const struct mpi_call *call, int number)
{
    return (call->group.rank + (number == 0 ? call->group.size - 1 : 1)) % call->group.size;
}

int call_source(const struct mpi_call *call, int block)
{
    switch (call->operation->sources) {
    case FROM_ROOT:
        return call->root;
    case FROM_PARTNER:
        return call_partner(call);
    case FROM_LEFT:
    case FROM_NEIGHBOURS:
        return call_neighbour(call, block);
    default:
        return block;
    }
}

int call_destination(const struct mpi_call *call, int block)
{
    return call->operation->sources == FROM_NEIGHBOURS ? call_neighbour(call, block) : block;
}

bool call_separates_messages(const struct mpi_call *call)
{
    return call->data != DATA_REUSED || call->operation->family == FAMILY_ONE_SIDED ||
           call->operation->partitioned;
}

static int block_count(const struct mpi_call *call, bool in)
{
    const struct mpi_operation *const operation = call->operation;
    const bool may_be_root = call->rotates_root || call->group.rank == 0;
    const bool has_one_for_each_peer = in ? !operation->reduces : operation->splits;
    if (operation->windowed)
        return call_separates_messages(call) ? call->window_messages : 1;
    if (!has_one_for_each_peer || (call_has_root(operation) && !may_be_root))
        return 1;
    if (operation->sources == FROM_NEIGHBOURS)
        return call_neighbours(call);
    return operation->sources == FROM_ALL || !in ? call->group.size : 1;
}

/* Skewed sizes rise evenly from nothing to twice the mean, with the sender's rank, the receiver's
 * or their sum: whichever MPI lets differ. */
static int block_size(const struct mpi_call *call, int sender, int receiver)
{
    const struct mpi_operation *const operation = call->operation;
    const bool by_sender = operation->sources == FROM_ALL && !operation->reduces;
    const int64_t step =
        ((by_sender ? sender : 0) + (operation->splits ? receiver : 0)) % call->group.size;
    if (!call->is_skewed || call->group.size == 1)
        return call_elements(call);
    return (int)(2 * step * call_elements(call) / (call->group.size - 1));
}

int64_t call_bytes(const struct mpi_call *call, bool in)
{
    return (int64_t)block_count(call, in) * (call->is_skewed ? 2 : 1) * call_elements(call) *
           element_extent(call->type);
}

/* One offset serves both buffers, so the places in a pool are laid out for the larger one. */
static int64_t place_bytes(const struct mpi_call *call)
{
    return larger(call_bytes(call, false), call_bytes(call, true));
}

/* An update's result depends on how often it ran. It gets a second place even without cold data, so
 * that only the last call of a sample touches the first. */
static int64_t pool_bytes(const struct mpi_call *call)
{
    return larger(call->pool.bytes, call->operation->updates);
}

int64_t call_buffer_bytes(const struct mpi_call *call, bool in)
{
    return cold_buffer_bytes(pool_bytes(call),
                             pool_bytes(call) > 0 ? place_bytes(call) : call_bytes(call, in));
}

void call_advance(struct mpi_call *call, bool is_last)
{
    call->offset =
        is_last || call->pool.bytes == 0 ? 0 : cold_offset(&call->pool, place_bytes(call));
    if (call->rotates_root)
        call->root = (call->root + 1) % call->group.size;
}

static struct blocks blocks_of(const struct mpi_call *call, bool in)
{
    const int count = block_count(call, in);
    const int rank = call->group.rank;
    struct blocks blocks = {.count = count,
                            .sizes = allocate(count, sizeof(int)),
                            .starts = allocate(count, sizeof(int))};
    for (int block = 0; block < count; block++) {
        blocks.sizes[block] = in ? block_size(call, block, rank) : block_size(call, rank, block);
        if (block > 0 && call->operation->counts_vary)
            blocks.starts[block] =
                blocks.starts[block - 1] +
                blocks.sizes[block - 1] *
                    (call->operation->starts_in_bytes ? element_extent(call->type) : 1);
    }
    return blocks;
}

static void add_messages(struct mpi_call *call, bool sends, bool ends_step)
{
    const struct mpi_operation *const operation = call->operation;
    const int count = operation->sources == FROM_NEIGHBOURS ? 2
                      : operation->partitioned              ? 1
                                                            : call_window(call);
    const int blocks = sends ? call->out_blocks.count : call->in_blocks.count;
    for (int i = 0; i < count; i++)
        call->messages[call->message_count++] = (struct mpi_message){
            .sends = sends,
            .ends_step = ends_step && i == count - 1,
            .peer = sends && operation->sources == FROM_LEFT ? call_neighbour(call, 1)
                                                             : call_source(call, i),
            .start = (int64_t)(i % blocks) * call_elements(call) * element_extent(call->type)};
}

/* Receives are posted before sends. */
static void list_messages(struct mpi_call *call)
{
    const bool leads = call_leads(call);
    call->messages = allocate(2 * (int64_t)call_window(call) + 2, sizeof *call->messages);
    if (call->operation->receivers == TO_FOLLOWERS) {
        add_messages(call, leads, true);
        call->messages[call->message_count++] = (struct mpi_message){
            .sends = !leads, .is_reply = true, .ends_step = true, .peer = call_partner(call)};
    } else if (call->operation->alternates) {
        add_messages(call, leads, true);
        add_messages(call, !leads, true);
    } else {
        add_messages(call, false, false);
        add_messages(call, true, true);
    }
}

void call_lay_out(struct mpi_call *call)
{
    call->pool.bytes = pool_bytes(call);
    call->out_blocks = blocks_of(call, false);
    call->in_blocks = blocks_of(call, true);
    if (call->operation->family == FAMILY_POINT_TO_POINT)
        list_messages(call);
}

void call_free_layout(struct mpi_call *call)
{
    free(call->out_blocks.sizes);
    free(call->out_blocks.starts);
    free(call->in_blocks.sizes);
    free(call->in_blocks.starts);
    free(call->messages);
}

#include "benchmarks/bounds/mpi_bound.h"

#include "benchmarks/bounds/medium.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

int64_t mpi_bound_memory_bytes(const struct context *context, const struct mpi_call *call)
{
    const bool on_one_host = context->members_on_host == team_size(context->team);
    return injection_memory_bytes(context) +
           (on_one_host ? bare_memory_bytes(call_buffer_bytes(call, false)) : 0);
}

bool mpi_bound_prepare(struct mpi_bound *bound, const struct context *context,
                       struct mpi_call *call, struct error *error)
{
    *bound = (struct mpi_bound){.context = context, .call = call};
    return injection_prepare(&bound->injection, context, error);
}

static bool is_collective(const struct mpi_call *call)
{
    return call->operation->family == FAMILY_COLLECTIVE;
}

static bool is_one_sided(const struct mpi_call *call)
{
    return call->operation->family == FAMILY_ONE_SIDED;
}

/* Whether every rank needs something from every other. */
static bool is_all_to_all(const struct mpi_call *call)
{
    return call->operation->sources == FROM_ALL && call->operation->receivers == TO_ALL;
}

static bool keeps_own_block(const struct mpi_call *call)
{
    return is_all_to_all(call) && !call->operation->reduces;
}

/* Whether a pair of ranks moves data one way only. With a root, the others can read or write its
 * memory at the same time, so the least is one block each. */
static bool is_one_way(const struct mpi_call *call)
{
    const struct mpi_operation *const operation = call->operation;
    return operation->receivers != TO_ALL || operation->sources == FROM_ROOT ||
           operation->sources == FROM_LOWER || operation->sources == FROM_LOWER_AND_SELF;
}

/* The target must hear of an operation with active synchronisation. */
static bool involves_target(const struct mpi_call *call)
{
    return is_one_sided(call) && (call->sync == SYNC_FENCE || call->sync == SYNC_POST_START);
}

static bool needs_hand_off(const struct mpi_call *call)
{
    return is_collective(call) || involves_target(call);
}

static void copy_one_sided(void *state)
{
    const struct mpi_bound *const it = state;
    const struct mpi_call *const call = it->call;
    unsigned char *const window = it->memory.partner_buffer + call->offset;
    const int64_t bytes = call->bytes;
    for (int64_t i = 0; it->memory.leads && i < call_window(call); i++) {
        if (call->operation->receivers == TO_LEADERS || call->operation->fetches)
            memcpy(call->in + call->offset + i * bytes, window + i * bytes, (size_t)bytes);
        if (call->operation->receivers == TO_FOLLOWERS)
            memcpy(window + i * bytes, call->out + call->offset + i * bytes, (size_t)bytes);
    }
    __atomic_thread_fence(__ATOMIC_SEQ_CST); /* what a flush must at least do */
}

static unsigned char *source_of(const struct mpi_bound *it)
{
    if (is_one_sided(it->call))
        return it->memory.leads ? it->call->out : it->memory.own_buffer;
    return it->memory.window != NULL
               ? bare_memory_source(&it->memory, it->call->out, it->call->bytes)
               : it->call->out;
}

static void exchange_once(void *state)
{
    struct mpi_bound *const it = state;
    const struct mpi_call *const call = it->call;
    struct bare_messages out = it->out;
    struct bare_messages in = it->in;
    struct error error;
    if (it->memory.window == NULL)
        return;
    out.data = source_of(it) + call->offset;
    in.data = call->in + call->offset;
    if (keeps_own_block(call))
        memcpy(in.data + in.count * in.stride, out.data + out.count * out.stride,
               (size_t)call->bytes);
    /* A window that goes one way ends with a reply. */
    const struct bare_messages reply = {.data = &(unsigned char){0}, .bytes = 1, .count = 1};
    const struct bare_messages none = {0};
    const bool has_reply = !is_collective(call) && is_one_way(call);
    bool good = true;
    if (!has_reply && !call->operation->alternates)
        good = bare_memory_exchange(&it->memory, out, in, &error);
    else if (it->memory.leads)
        good = bare_memory_exchange(&it->memory, out, none, &error) &&
               bare_memory_exchange(&it->memory, none, has_reply ? reply : in, &error);
    else
        good = bare_memory_exchange(&it->memory, none, in, &error) &&
               bare_memory_exchange(&it->memory, has_reply ? reply : out, none, &error);
    if (!good)
        team_abort(it->context->team, error.text);
}

static bool run_exchange(void *state, int64_t iterations, struct error *error)
{
    struct mpi_bound *const it = state;
    const struct call_runner runner = {.run =
                                           is_one_sided(it->call) ? copy_one_sided : exchange_once,
                                       .state = it,
                                       .out = source_of(it)};
    (void)error;
    it->counted_seconds = call_repeat(it->call, &runner, iterations);
    return true;
}

static double counted_seconds(const void *state)
{
    return ((const struct mpi_bound *)state)->counted_seconds;
}

static const char *choose_method(void *state, int candidate)
{
    return bare_memory_choose(&((struct mpi_bound *)state)->memory, candidate);
}

/* Pairs are those of the operation, if it has any. Otherwise they are neighbours, which are
 * nearest. */
static int probe_partner(const struct mpi_call *call)
{
    return call->operation->sources == FROM_PARTNER ? call_partner(call) : call->group.rank ^ 1;
}

static bool run_hand_off(void *state, int64_t iterations, struct error *error)
{
    struct mpi_bound *const it = state;
    const bool is_first_pair = it->call->group.rank == 0 || probe_partner(it->call) == 0;
    return !is_first_pair || bare_memory_hand_off(&it->memory, 0, iterations, error);
}

/* The blocks that a rank must get from others in one call. */
static int blocks_to_receive(const struct mpi_call *call)
{
    if (call->operation->sources == FROM_NEIGHBOURS)
        return call_neighbours(call);
    return keeps_own_block(call) || (is_all_to_all(call) && call->operation->splits)
               ? call->group.size - 1
               : call_window(call);
}

/* One partner stands in for all the ranks that this one hears from. An empty message is one byte.
 */
static void plan_messages(struct mpi_bound *it, bool leads)
{
    const struct mpi_call *const call = it->call;
    const struct bare_messages each = {.bytes = larger(call->bytes, 1),
                                       .count = blocks_to_receive(call)};
    if (!is_one_way(call) || leads) {
        it->out = each;
        it->out.stride = call->out_blocks.count > 1 ? call->bytes : 0;
    }
    if (!is_one_way(call) || !leads) {
        it->in = each;
        it->in.stride = call->in_blocks.count > 1 ? call->bytes : 0;
    }
}

static bool open_memory(struct mpi_bound *it, struct error *error)
{
    struct team *const team = it->context->team;
    const struct group *const group = &it->call->group;
    const int partner = probe_partner(it->call);
    const int64_t buffer_bytes =
        (int64_t)team_max(team, (double)call_buffer_bytes(it->call, false));
    const bool leads = group->rank < partner;
    struct rendezvous rendezvous = team_rendezvous(team, 0);
    char *const path = text_format("%s-%d", rendezvous.path, leads ? group->rank : partner);
    free((char *)rendezvous.path);
    rendezvous.path = path;
    rendezvous.accepts = leads;
    const int socket = partner < group->size ? rendezvous_socket(&rendezvous, "shm", error) : -1;
    free(path);
    if (socket < 0)
        return partner >= group->size;
    plan_messages(it, leads);
    const bool opened =
        bare_memory_open(&it->memory, socket, leads, buffer_bytes, team_waiter(team), error);
    close(socket);
    return opened;
}

bool mpi_bound_connect(struct mpi_bound *bound, struct operations *operations, struct error *error)
{
    const struct mpi_call *const call = bound->call;
    bound->shared_memory = medium_can_share_memory(bound->context);
    if (!bound->shared_memory) {
        injection_connect(&bound->injection, operations);
        return true;
    }
    if (call->operation->sources != FROM_NOBODY)
        bound->exchange_probe = operations_add_probe(
            operations, (struct operation){
                            .name = "exchange",
                            .state = bound,
                            .candidates = is_one_sided(call) ? 0 : bare_memory_methods(call->bytes),
                            .choose = choose_method,
                            .run = run_exchange,
                            .operations_per_iteration = call_operations(call),
                            .counted_seconds = call_runs_apart(call) ? counted_seconds : NULL});
    if (needs_hand_off(call))
        bound->hand_off_probe =
            operations_add_probe(operations, (struct operation){.name = "hand_off",
                                                                .state = bound,
                                                                .run = run_hand_off,
                                                                .operations_per_iteration = 2});
    return open_memory(bound, error);
}

/* With one message a step, the number of those who know something can at most double. */
static double doubling_steps(int participants)
{
    return ceil(log2(participants));
}

/* The blocks that must enter or leave the busiest node for one operation, at the least. */
static double blocks_off_node(const struct mpi_bound *it)
{
    const struct mpi_operation *const operation = it->call->operation;
    const int on_node = it->call->group.size / it->context->nodes;
    const int elsewhere = it->call->group.size - on_node;
    if (operation->sources == FROM_PARTNER)
        return on_node;
    if (operation->sources == FROM_NEIGHBOURS)
        return call_neighbours(it->call);
    if (operation->reduces) /* a node can combine its own ranks' blocks first */
        return operation->splits ? elsewhere : 1;
    if (operation->sources == FROM_ALL)
        return operation->splits ? (double)on_node * elsewhere : elsewhere;
    return operation->splits ? elsewhere : 1;
}

/* The latencies that one operation must wait for. A one-way window and a one-sided call each need a
 * round trip, and the messages of a window share theirs. */
static double latencies_off_node(const struct mpi_bound *it)
{
    const struct mpi_call *const call = it->call;
    if (is_collective(call))
        return call->operation->sources == FROM_NEIGHBOURS ? 1 : doubling_steps(it->context->nodes);
    return (is_one_way(call) ? 2.0 : 1.0) / call_window(call);
}

static struct work work_between_nodes(const struct mpi_bound *it, const struct timings *timings)
{
    const double waiting = latencies_off_node(it) * injection_latency(&it->injection, timings);
    const double moving = blocks_off_node(it) * it->call->bytes *
                          (double)larger(it->context->threads, 1) /
                          injection_rate(&it->injection, timings);
    return (struct work){.min_seconds = waiting + moving,
                         .limit = waiting >= moving ? LIMIT_LATENCY : LIMIT_NETWORK,
                         .source = PEAK_SELF /* the injection probes use the same MPI library */};
}

/* The exchange includes the first step. Only where all must hear from all are there more, since
 * otherwise the ranks can use the root's or their neighbours' memory at once. */
static struct work work_on_node(const struct mpi_bound *it, const struct timings *timings)
{
    const struct mpi_call *const call = it->call;
    const bool has_data = call->operation->sources != FROM_NOBODY;
    const double steps = is_all_to_all(call) || !has_data ? doubling_steps(call->group.size)
                         : involves_target(call)          ? 1 + 1.0 / call_window(call)
                                                          : 1;
    const double hand_off = needs_hand_off(call) ? timings->probes[it->hand_off_probe] : 0;
    const double seconds =
        (steps - 1) * hand_off + (has_data ? timings->probes[it->exchange_probe] : hand_off);
    const bool in_cache = call->data != DATA_COLD &&
                          2 * (double)call_bytes(call, true) * it->context->members_on_node <=
                              it->context->cache_on_node;
    const bool is_one_short_message =
        !is_one_sided(call) && blocks_to_receive(call) <= 2 && call->bytes <= LINE_BYTES;
    return (struct work){.min_seconds = seconds,
                         .limit = steps * hand_off >= seconds / 2 || is_one_short_message
                                      ? LIMIT_LATENCY
                                  : in_cache ? LIMIT_CACHE
                                             : LIMIT_MEMORY,
                         .definition = has_data && !is_one_sided(call) ? "v2" : NULL,
                         .source = PEAK_MEASURED};
}

struct work mpi_bound_work(const struct mpi_bound *bound, const struct timings *timings)
{
    const struct mpi_call *const call = bound->call;
    /* An empty collective or one-sided call may return at once, so it has no peak. */
    if (call->bytes == 0 && call->operation->sources != FROM_NOBODY &&
        call->operation->family != FAMILY_POINT_TO_POINT)
        return (struct work){0};
    return bound->shared_memory ? work_on_node(bound, timings) : work_between_nodes(bound, timings);
}

void mpi_bound_release(struct mpi_bound *bound)
{
    bare_memory_close(&bound->memory);
    injection_release(&bound->injection);
}

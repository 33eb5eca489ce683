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

static bool keeps_own_block(const struct mpi_call *call)
{
    return call->operation->flow == FLOW_GATHER || call->operation->flow == FLOW_SCATTER;
}

static void copy_one_sided(void *state)
{
    const struct mpi_bound *const it = state;
    const struct mpi_call *const call = it->call;
    unsigned char *const window = it->memory.partner_buffer + call->offset;
    if (it->memory.leads && call->operation->flow == FLOW_UP)
        memcpy(window, call->out + call->offset, (size_t)call->bytes);
    else if (it->memory.leads)
        memcpy(call->in + call->offset, window, (size_t)call->bytes);
    __atomic_thread_fence(__ATOMIC_SEQ_CST); /* what a flush must at least do */
}

static unsigned char *source_of(const struct mpi_bound *it)
{
    if (it->call->operation->one_sided)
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
    bool good = bare_memory_exchange(&it->memory, out, in, &error);
    if (good && call->operation->flow == FLOW_UP) { /* a window of messages ends with a reply */
        const struct bare_messages reply = {.data = &(unsigned char){0}, .bytes = 1, .count = 1};
        const struct bare_messages none = {0};
        good = bare_memory_exchange(&it->memory, out.count > 0 ? none : reply,
                                    out.count > 0 ? reply : none, &error);
    }
    if (!good)
        team_abort(it->context->team, error.text);
}

static bool run_exchange(void *state, int64_t iterations, struct error *error)
{
    struct mpi_bound *const it = state;
    const struct call_runner runner = {.run = it->call->operation->one_sided ? copy_one_sided
                                                                             : exchange_once,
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

static bool run_hand_off(void *state, int64_t iterations, struct error *error)
{
    struct mpi_bound *const it = state;
    return it->call->group.rank > 1 || bare_memory_hand_off(&it->memory, iterations, error);
}

/* In a collective, one partner stands in for all the ranks that this one hears from. */
static void plan_messages(struct mpi_bound *it, bool leads)
{
    const struct mpi_call *const call = it->call;
    const enum flow flow = call->operation->flow;
    struct bare_messages each = {.bytes = call->bytes, .count = 1};
    if (call->operation->messages > 0)
        each = (struct bare_messages){
            .bytes = call->bytes, .count = call->operation->messages, .stride = call_stride(call)};
    else if (keeps_own_block(call))
        each = (struct bare_messages){
            .bytes = call->bytes, .count = call->group.size - 1, .stride = call->bytes};
    const bool one_way = flow == FLOW_FROM_ROOT || flow == FLOW_UP;
    if (!one_way || leads)
        it->out = each;
    if (!one_way || !leads)
        it->in = each;
    if (flow == FLOW_GATHER)
        it->out.stride = 0;
}

/* Pairs are those of the operation. For a collective they are neighbours, which are the nearest. */
static bool open_memory(struct mpi_bound *it, struct error *error)
{
    struct team *const team = it->context->team;
    const struct group *const group = &it->call->group;
    const int partner = it->call->operation->messages > 0
                            ? (group->rank + group->size / 2) % group->size
                            : group->rank ^ 1;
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
    const bool opened = bare_memory_open(
        &it->memory, socket, leads, call_buffer_bytes(it->call, false), team_waiter(team), error);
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
    if (call->bytes > 0)
        bound->exchange_probe = operations_add_probe(
            operations,
            (struct operation){
                .name = "exchange",
                .state = bound,
                .candidates = call->operation->one_sided ? 0 : bare_memory_methods(call->bytes),
                .choose = choose_method,
                .run = run_exchange,
                .operations_per_iteration = call->operation->messages,
                .counted_seconds = call_runs_apart(call) ? counted_seconds : NULL});
    if (call->operation->messages == 0)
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

/* The messages that must enter the busiest node, at the least. */
static double messages_off_node(const struct mpi_bound *it)
{
    const int ranks = it->call->group.size;
    const int on_node = ranks / it->context->nodes;
    switch (it->call->operation->flow) {
    case FLOW_GATHER:
        return ranks - on_node;
    case FLOW_SCATTER:
        return (double)on_node * (ranks - on_node);
    default:
        return it->call->operation->messages > 0 ? on_node : 1;
    }
}

/* The latencies that one operation must wait for. A one-way window, a put and a get each need one
 * round trip, and the messages of a window share theirs. */
static double latencies_off_node(const struct mpi_bound *it)
{
    const struct mpi_operation *const operation = it->call->operation;
    if (operation->messages == 0)
        return doubling_steps(it->context->nodes);
    return (operation->flow == FLOW_BOTH ? 1.0 : 2.0) / operation->messages;
}

static struct work work_between_nodes(const struct mpi_bound *it, const struct timings *timings)
{
    const double waiting = latencies_off_node(it) * injection_latency(&it->injection, timings);
    const double moving =
        messages_off_node(it) * it->call->bytes / injection_rate(&it->injection, timings);
    return (struct work){.min_seconds = waiting + moving,
                         .limit = waiting >= moving ? "latency" : "network",
                         .source = "self" /* the injection probes use the same MPI library */};
}

/* The exchange includes a collective's first step. A broadcast needs no other, since all ranks can
 * read the root's memory at once. */
static struct work work_on_node(const struct mpi_bound *it, const struct timings *timings)
{
    const struct mpi_call *const call = it->call;
    const double steps =
        call->operation->flow == FLOW_FROM_ROOT ? 1 : doubling_steps(call->group.size);
    const double hand_off =
        call->operation->messages == 0 ? timings->probes[it->hand_off_probe] : 0;
    const double seconds =
        (steps - 1) * hand_off + (call->bytes > 0 ? timings->probes[it->exchange_probe] : hand_off);
    const bool in_cache = call->data != DATA_COLD &&
                          2 * (double)call_bytes(call, true) * it->context->members_on_node <=
                              it->context->cache_on_node;
    return (struct work){.min_seconds = seconds,
                         .limit = steps * hand_off >= seconds / 2 ? "latency"
                                  : in_cache                      ? "cache"
                                                                  : "memory",
                         .source = "measured"};
}

struct work mpi_bound_work(const struct mpi_bound *bound, const struct timings *timings)
{
    return bound->shared_memory ? work_on_node(bound, timings) : work_between_nodes(bound, timings);
}

void mpi_bound_release(struct mpi_bound *bound)
{
    bare_memory_close(&bound->memory);
    injection_release(&bound->injection);
}

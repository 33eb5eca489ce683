#include "benchmarks/bounds/mpi_bound.h"

#include "common/numbers.h"

#include <math.h>
#include <string.h>

bool mpi_bound_prepare(struct mpi_bound *bound, const struct context *context,
                       const struct mpi_call *call, struct error *error)
{
    *bound = (struct mpi_bound){.context = context, .call = call};
    return pages_map(&bound->source, call_bytes(call, true) + 1, error) &&
           injection_prepare(&bound->injection, context, error);
}

static bool run_copy(void *state, int64_t iterations, struct error *error)
{
    (void)error;
    bare_copy(&(struct bare){.like = &((struct mpi_bound *)state)->copied}, iterations);
    return true;
}

static bool run_hand_off(void *state, int64_t iterations, struct error *error)
{
    struct mpi_bound *const it = state;
    return it->call->group.rank > 1 || bare_hand_off(&it->bare, iterations, error);
}

/* Between the first two ranks, which are the nearest. */
static void add_hand_off(struct mpi_bound *it, struct operations *operations)
{
    const struct group *const group = &it->call->group;
    void *memory = NULL;
    MPI_Win_allocate_shared(group->rank == 0 ? BARE_WINDOW_BYTES : 0, 1, MPI_INFO_NULL, group->comm,
                            &memory, &it->window);
    it->has_window = true;
    MPI_Win_shared_query(it->window, 0, &(MPI_Aint){0}, &(int){0}, &memory);
    if (group->rank == 0)
        memset(memory, 0, BARE_WINDOW_BYTES);
    it->handed =
        (struct traffic){.leads = group->rank == 0, .waiter = team_waiter(it->context->team)};
    it->bare = (struct bare){&it->handed, .window = memory};
    it->hand_off_probe =
        operations_add_probe(operations, (struct operation){"hand_off", it, .run = run_hand_off,
                                                            .operations_per_iteration = 2});
}

void mpi_bound_connect(struct mpi_bound *bound, unsigned char *in, struct operations *operations)
{
    const struct mpi_call *const call = bound->call;
    memset(bound->source.data, 1, (size_t)bound->source.bytes);
    bound->copied = (struct traffic){.leads = !call_receives(call),
                                     .bytes = call_bytes(call, true),
                                     .out = bound->source.data,
                                     .in = in};
    if (call->bytes > 0 && bound->context->nodes == 1)
        bound->copy_probe =
            operations_add_probe(operations, (struct operation){"copy", bound, .run = run_copy});
    if (bound->context->nodes == 1 && call->operation->messages == 0)
        add_hand_off(bound, operations);
    injection_connect(&bound->injection, operations);
}

/* Messages that must enter the busiest node, at the least. */
static double messages_off_node(const struct mpi_bound *it)
{
    const int ranks = it->call->group.size;
    const int min = ranks / it->context->nodes;
    switch (it->call->operation->flow) {
    case FLOW_GATHER:
        return ranks - min;
    case FLOW_SCATTER:
        return (double)min * (ranks - min);
    default:
        return it->call->operation->messages > 0 ? min : 1;
    }
}

/* A window's latencies overlap. Within a node, a put or a get needs no answer. */
struct work mpi_bound_work(const struct mpi_bound *bound, const struct timings *timings)
{
    const struct mpi_call *const call = bound->call;
    const struct mpi_operation *const operation = call->operation;
    const bool across = bound->context->nodes > 1;
    double latency = 0;
    double moving = 0;
    if (across) {
        latency = injection_latency(&bound->injection, timings) * (operation->one_sided ? 2 : 1) /
                  fmax(1, operation->messages);
        moving =
            messages_off_node(bound) * call->bytes / injection_rate(&bound->injection, timings);
    } else {
        latency = operation->messages == 0 ? timings->probes[bound->hand_off_probe] : 0;
        moving = call->bytes > 0 ? timings->probes[bound->copy_probe] : 0;
    }
    const bool in_cache = 2 * (double)call_bytes(call, true) * bound->context->members_on_node <=
                          bound->context->cache_on_node;
    return (struct work){.min_seconds = latency + moving,
                         .limit = latency >= moving ? "latency"
                                  : across          ? "network"
                                  : in_cache        ? "cache"
                                                    : "memory",
                         .source =
                             across ? "self" : "measured"}; /* those probes use the same library */
}

void mpi_bound_release(struct mpi_bound *bound)
{
    if (bound->has_window)
        MPI_Win_free(&bound->window);
    injection_release(&bound->injection);
    pages_unmap(&bound->source);
}

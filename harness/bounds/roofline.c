#include "harness/bounds/roofline.h"

#include "common/numbers.h"

#include <math.h>

#define BARRIER_TAG 9100
#define WARMING_PASSES 3
#define CACHES_IN_MEMORY 8 /* past this many times the last-level cache, size no longer matters */

struct execution_context execution_of(const struct context *context)
{
    return (struct execution_context){.group = context->team->group,
                                      .threads = context->threads,
                                      .simd = context->simd,
                                      .cache_bytes = context->caches.level_two};
}

static const char *choose_loop(void *state, int candidate)
{
    struct stream *const stream = state;
    stream->chosen = candidate;
    return stream->loops[candidate]->name;
}

static bool run_stream(void *state, int64_t iterations, struct error *error)
{
    (void)error;
    stream_run(state, iterations);
    return true;
}

struct operation stream_operation(const char *name, struct stream *stream)
{
    return (struct operation){.name = name,
                              .state = stream,
                              .candidates = stream->loop_count,
                              .choose = choose_loop,
                              .run = run_stream};
}

bool fits_in_cache(const struct context *context, double working_bytes)
{
    return working_bytes <=
           team_sum(context->team, context->cache_on_node / context->members_on_node);
}

/* On a named network the peak is its links' bound, which the harness works out. */
static bool is_probed(const struct context *context)
{
    return context->params->network == NULL;
}

static const char *choose_way(void *state, int candidate)
{
    struct mix_probe *const probe = state;
    return probe->ways[probe->chosen = candidate].name;
}

static double way_amount(const void *state)
{
    return mix_amount(state);
}

static bool run_way(void *state, int64_t iterations, struct error *error)
{
    (void)error;
    mix_run(state, iterations);
    return true;
}

/* The workload has just had the cache, and a cold start would lower the ceiling. */
static void warm_up(void *state)
{
    mix_run(state, WARMING_PASSES);
}

static struct mix_probe plan_probe(const struct context *context, const struct demand *demand,
                                   double bytes)
{
    return mix_plan(mix_nearest(demand->mix), context->threads, (int64_t)bytes);
}

/* A rank's part of the working set, or as much of it as can matter. */
static double probed_bytes(const struct context *context, const struct demand *demand)
{
    return fmin(demand->working_bytes / team_size(context->team),
                CACHES_IN_MEMORY * context->cache_on_node / context->members_on_node);
}

/* What this rank must allocate for the probe: nothing if the borrowed buffers are large enough. A
 * smaller probe would not do, since it could fit a faster cache. */
static int64_t own_bytes(const struct context *context, const struct demand *demand,
                         struct borrowed_buffers borrowed)
{
    const struct mix_probe probe = plan_probe(context, demand, probed_bytes(context, demand));
    const bool fits = mix_stretch_bytes(&probe, STRETCH_TO) <= borrowed.to_bytes &&
                      mix_stretch_bytes(&probe, STRETCH_FROM) <= borrowed.from_bytes;
    return fits ? 0 : mix_stretch_bytes(&probe, STRETCH_LONE);
}

double roofline_memory_bytes(const struct context *context, const struct demand *demand,
                             struct borrowed_buffers borrowed)
{
    return !is_probed(context)
               ? 0
               : (double)(own_bytes(context, demand, borrowed) + injection_memory_bytes(context));
}

bool roofline_prepare(struct roofline *roofline, const struct context *context,
                      const struct demand *demand, struct borrowed_buffers borrowed,
                      struct error *error)
{
    *roofline = (struct roofline){.context = context, .demand = *demand};
    if (!is_probed(context))
        return true;
    const int64_t bytes = own_bytes(context, demand, borrowed);
    return (bytes == 0 || pages_map(&roofline->own, bytes, error)) &&
           injection_prepare(&roofline->injection, context, error);
}

void roofline_connect(struct roofline *roofline, struct borrowed_buffers borrowed,
                      struct operations *operations)
{
    const struct context *const context = roofline->context;
    if (!is_probed(context))
        return;
    const struct demand *const demand = &roofline->demand;
    struct mix_probe *const memory = &roofline->memory;
    /* Every rank moves as much as the others: an idle one would lower the peak. */
    *memory = plan_probe(context, demand, -team_max(context->team, -probed_bytes(context, demand)));
    memory->to = borrowed.to;
    memory->from = borrowed.from;
    memory->to_bytes = borrowed.to_bytes;
    memory->from_bytes = borrowed.from_bytes;
    if (roofline->own.data != NULL)
        mix_place(memory, roofline->own.data);
    roofline->flops = stream_plan(demand->single_precision ? STREAM_SINGLE_FLOPS : STREAM_FLOPS,
                                  STORES_BEST, context->threads, 0);
    const bool in_cache = fits_in_cache(context, demand->working_bytes);
    const struct ceilings ceilings = {.copy = {.name = "memory",
                                               .state = memory,
                                               .candidates = memory->way_count,
                                               .choose = choose_way,
                                               .amount = way_amount,
                                               .reset = in_cache ? warm_up : NULL,
                                               .run = run_way},
                                      .flops = stream_operation("flops", &roofline->flops),
                                      .flop_count = stream_amount(&roofline->flops),
                                      .in_cache = in_cache};
    roofline_connect_to(roofline, &ceilings, operations);
}

static bool synchronises(const struct roofline *roofline)
{
    return roofline->demand.synchronisations > 0 &&
           team_size(roofline->context->team) * roofline->context->threads > 1;
}

static const char *choose_barrier(void *state, int candidate)
{
    ((struct roofline *)state)->barrier_by_messages = candidate == 1;
    return candidate == 1 ? "dissemination" : "MPI_Barrier";
}

/* Empty messages to ranks 1, 2, 4 and so on further on. This can beat the library's own barrier. */
static void disseminate(const struct group *group)
{
    for (int distance = 1; distance < group->size; distance *= 2) {
        MPI_Request requests[2];
        group_send(group, NULL, 0, (group->rank + distance) % group->size, BARRIER_TAG,
                   &requests[0]);
        group_receive(group, NULL, 0, (group->rank + group->size - distance) % group->size,
                      BARRIER_TAG, &requests[1]);
        group_wait(group, 2, requests);
    }
}

/* The threads of each rank meet, and then the ranks. */
static bool run_barrier(void *state, int64_t iterations, struct error *error)
{
    const struct roofline *const roofline = state;
    const struct context *const context = roofline->context;
    (void)error;
    for (int64_t i = 0; i < iterations; i++) {
        if (context->threads > 1) {
#pragma omp parallel num_threads(context->threads)
            __asm__ volatile("");
        }
        if (roofline->barrier_by_messages)
            disseminate(&context->team->group);
        else
            group_barrier(&context->team->group);
    }
    return true;
}

void roofline_connect_to(struct roofline *roofline, const struct ceilings *ceilings,
                         struct operations *operations)
{
    if (!is_probed(roofline->context))
        return;
    roofline->ceilings = *ceilings;
    roofline->copy_probe = operations_add_probe(operations, ceilings->copy);
    if (roofline->demand.flops > 0)
        roofline->flops_probe = operations_add_probe(operations, ceilings->flops);
    if (synchronises(roofline))
        roofline->barrier_probe =
            operations_add_probe(operations, (struct operation){.name = "barrier",
                                                                .state = roofline,
                                                                .candidates = 2,
                                                                .choose = choose_barrier,
                                                                .run = run_barrier});
    injection_connect(&roofline->injection, operations);
}

/* The probes between nodes are our own MPI traffic, which slows down with the workload's. */
static void bound_by(struct work *work, enum limit limit, double seconds)
{
    if (seconds > work->min_seconds) {
        work->min_seconds = seconds;
        work->limit = limit;
        work->source = limit == LIMIT_NETWORK || limit == LIMIT_LATENCY ? PEAK_SELF : PEAK_MEASURED;
    }
}

/* A device's probe is a copy, which is the first definition. */
static const char *definition_of(struct arena *arena, const struct roofline *roofline)
{
    char mix[64];
    mix_name(mix_nearest(roofline->demand.mix), mix, sizeof mix);
    return roofline->memory.way_count == 0
               ? NULL
               : arena_format(arena, "v2: %s%s", mix,
                              roofline->demand.single_precision ? "; single precision" : "");
}

struct work roofline_work(const struct roofline *roofline, const struct timings *timings,
                          struct findings *findings)
{
    const struct demand *const demand = &roofline->demand;
    const struct ceilings *const ceilings = &roofline->ceilings;
    struct work work = {.amount = demand->amount,
                        .unit = demand->unit,
                        .source = PEAK_MEASURED,
                        .min_bytes = demand->bytes,
                        .min_flops = demand->flops};
    if (!is_probed(roofline->context))
        return work;
    warn_if_meant_for_memory(roofline->context->params, ceilings->in_cache, findings);
    const double ranks = team_size(roofline->context->team);
    work.definition = definition_of(findings->arena, roofline);
    const struct operation *const memory = &ceilings->copy;
    const double moved =
        memory->amount != NULL ? memory->amount(memory->state) : ceilings->copy_bytes;
    const double copy_rate = ranks * moved / timings->probes[roofline->copy_probe];
    bound_by(&work, ceilings->in_cache ? LIMIT_CACHE : LIMIT_MEMORY, demand->bytes / copy_rate);
    if (demand->flops > 0) {
        const double flop_rate =
            ranks * ceilings->flop_count / timings->probes[roofline->flops_probe];
        bound_by(&work, LIMIT_FLOPS, demand->flops / flop_rate);
        if (demand->bytes > 0) /* the roofline's figure divides by them */
            findings->details.roofline =
                NEW(findings->arena, struct roofline_details, demand->flops, demand->bytes,
                    flop_rate, copy_rate, ceilings->in_cache, demand->single_precision);
    }
    if (synchronises(roofline)) {
        const double waiting = demand->synchronisations * timings->probes[roofline->barrier_probe];
        if (waiting > work.min_seconds) {
            work.limit = LIMIT_LATENCY;
            work.source = roofline->context->nodes > 1 ? PEAK_SELF : PEAK_MEASURED;
        }
        work.min_seconds += waiting;
    }
    if (roofline->context->nodes > 1) {
        bound_by(&work, LIMIT_NETWORK,
                 demand->bytes_off_node / injection_rate(&roofline->injection, timings));
        bound_by(&work, LIMIT_LATENCY,
                 demand->latencies * injection_latency(&roofline->injection, timings));
    }
    return work;
}

double bytes_past_cache(const struct params *params, const struct site *site)
{
    return fmax(CACHES_IN_MEMORY * site->cache_per_node, 256 * MEBI) * (double)params->nodes;
}

static bool is_meant_for_memory(const struct params *params)
{
    return param_exists(params, "meant_for") && param_is(params, "meant_for", "memory");
}

void warn_if_meant_for_memory(const struct params *params, bool in_cache, struct findings *findings)
{
    if (in_cache && is_meant_for_memory(params))
        findings_warn(findings, WARNING_SIZE, "it is meant for memory, but fits in the cache");
}

void warn_of_testbed_size(const struct params *params, struct findings *findings)
{
    if (params->on == BACKEND_TESTBED && is_meant_for_memory(params))
        findings_warn(findings, WARNING_SIZE,
                      "meant_for=memory keeps to n=%.0f on a testbed, whose links are slow: give "
                      "a larger n to reach memory",
                      param_number(params, "n"));
}

void roofline_release(struct roofline *roofline)
{
    pages_unmap(&roofline->own);
    injection_release(&roofline->injection);
}

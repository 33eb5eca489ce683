/* The machine's own ceilings. A memory loop is set against the probe of its own mix of traffic,
 * or against itself where it beats that. */
#include "benchmarks/peak/peak.h"

#include "benchmarks/benchmarks.h"
#include "benchmarks/findings.h"
#include "common/numbers.h"
#include "harness/bounds/roofline.h"
#include "harness/cases/placing.h"

static const struct parameter KEYS[] = {
    {"kind", KIND_CHOICE, ROLE_WORK, .choices = PEAK_KINDS, .help = "the loop that is timed"},
    {"bytes", KIND_BYTES, ROLE_SIZE, .derived = "1G a node, or 8 times the cache", .min = 1,
     .max = GIBI * GIBI, .help = "the working set of all ranks"},
    {"stores", KIND_CHOICE, ROLE_WORK, .choices = PEAK_STORES, .can_be_void = true,
     .value_words = VALUE_WORDS({"best", "faster stores"}, {"ordinary", "ordinary stores"},
                                {"nontemporal", "non-temporal stores"}),
     .help = "ordinary stores go through the cache and nontemporal ones past it; best tries both"},
    {"memory", KIND_CHOICE, ROLE_WORK, .choices = CHOICES("local", "remote"), .quiet_default = true,
     .words = "# memory", .help = "for kind=latency: the nearest memory domain, or the farthest"},
    {"scope", KIND_CHOICE, ROLE_WORK, .choices = SCOPES, .quiet_default = true,
     .value_words =
         VALUE_WORDS({"node", "by node"}, {"numa", "by memory domain"}, {"core", "by core"}),
     .help = "the parts that are judged against each other: nodes, memory domains or cores"},
    MEANT_FOR_KEY,
    OUTLIERS_KEY("warn", "fail"),
    TOLERANCE_KEY("20"),
    {.name = NULL},
};

struct peak_state {
    const struct context *context;
    struct peak_loops loops;
    struct roofline roofline;
    bool in_cache;
};

static bool is_latency(const struct params *params)
{
    return param_is(params, "kind", "latency");
}

static enum stream_kind kind_of(const struct params *params)
{
    return (enum stream_kind)param_choice(params, "kind", PEAK_KINDS);
}

static double size(const struct params *params)
{
    return (double)param_integer(params, "bytes");
}

static bool plan_case(struct params *params, const struct site *site, struct job_plan *plan,
                      struct error *error)
{
    /* Other cores' loads would lengthen a latency, so by default a node has one rank for it. */
    if (is_latency(params) && param_is(params, "scope", "node") && params->ranks == 0 &&
        params->ranks_per_node == 0)
        params->ranks_per_node = 1;
    if (!place_ranks(params, site, plan, error))
        return false;
    if (param_is(params, "scope", "core") && params->threads > 1)
        return FAIL(error, "scope=core needs one thread in each rank");
    if (param_is(params, "memory", "remote") && !is_latency(params))
        return FAIL(error, "memory=remote needs kind=latency");
    if (!param_is(params, "kind", "copy") && !param_is(params, "kind", "triad")) {
        if (param_is(params, "stores", "nontemporal"))
            return FAIL(error, "stores=nontemporal needs kind=copy or kind=triad");
        param_set(params, "stores", NO_VALUE);
    }
    if (param_is(params, "kind", "flops")) {
        param_set(params, "bytes", NO_VALUE);
        return true;
    }
    if (!param_is_set(params, "bytes"))
        param_set(params, "bytes",
                  integer_value(larger(GIBI, 8 * (int64_t)site->cache_per_node) *
                                (params->on == BACKEND_TESTBED ? 1 : params->nodes)));
    const double min =
        (is_latency(params) ? MIN_CHASE_LINES * LINE_BYTES
                            : 8.0 * STREAM_BLOCK * stream_array_count(kind_of(params))) *
        (double)(params->ranks * params->threads);
    return size(params) >= min ||
           FAIL(error, "these ranks and threads need a working set of at least %.0f bytes", min);
}

static bool is_own_ceiling(const struct params *params)
{
    return is_latency(params) || kind_of(params) == STREAM_FLOPS || params->network != NULL ||
           (kind_of(params) == STREAM_COPY && param_is(params, "stores", "best"));
}

static struct demand demand_of(const struct context *context, const struct stream *stream)
{
    static const struct traffic MIXES[] = {[STREAM_COPY] = {.read = 1, .written = 1},
                                           [STREAM_TRIAD] = {.read = 2, .written = 1},
                                           [STREAM_UPDATE] = {.updated = 1},
                                           [STREAM_LOAD] = {.read = 1},
                                           [STREAM_FLOPS] = {0}};
    const double amount = stream_amount(stream) * team_size(context->team);
    return (struct demand){.working_bytes = size(context->params),
                           .amount = amount,
                           .unit = stream->kind == STREAM_FLOPS ? "flop/s" : "B/s",
                           .bytes = amount,
                           .mix = MIXES[stream->kind],
                           .flops = stream->kind == STREAM_TRIAD    ? amount / 12
                                    : stream->kind == STREAM_UPDATE ? amount / 16
                                                                    : 0};
}

static double memory_bytes(const struct context *context)
{
    if (is_own_ceiling(context->params))
        return peak_loops_bytes(context);
    const struct peak_loop loop = peak_loop_plan(context);
    const struct demand demand = demand_of(context, &loop.stream);
    return peak_loops_bytes(context) + roofline_memory_bytes(context, &demand, NOTHING_BORROWED);
}

static bool prepare(const struct context *context, void *state, struct error *error)
{
    struct peak_state *const peak = state;
    peak->context = context;
    if (!parts_hold_rank(context, error) || !peak_loops_prepare(&peak->loops, context, error))
        return false;
    if (is_own_ceiling(context->params))
        return true;
    const struct demand demand = demand_of(context, &peak->loops.subject.stream);
    return roofline_prepare(&peak->roofline, context, &demand, NOTHING_BORROWED, error);
}

static bool connect_ranks(void *state, struct operations *operations, struct error *error)
{
    struct peak_state *const peak = state;
    (void)error;
    peak->in_cache = fits_in_cache(peak->context, size(peak->context->params));
    operations->subject = peak_loop_operation(&peak->loops.subject, "peak");
    if (!is_own_ceiling(peak->context->params))
        roofline_connect(&peak->roofline, NOTHING_BORROWED, operations);
    peak_loops_add_probes(&peak->loops, peak->context, operations);
    return true;
}

static bool verify(void *state, struct findings *findings, struct error *error)
{
    const struct peak_state *const peak = state;
    return verify_count(peak->context->team, peak_loops_wrong_elements(&peak->loops),
                        "wrong_elements", "results are wrong", findings, error);
}

static struct work latency_work(const struct context *context, const struct timings *timings)
{
    return (struct work){.amount = (double)team_size(context->team) * context->threads,
                         .unit = "loads/s",
                         .min_seconds = timings->subject,
                         .limit = LIMIT_LATENCY,
                         .source = PEAK_SELF};
}

static struct work stream_work(const struct peak_state *peak, const struct timings *timings,
                               struct findings *findings)
{
    const enum limit limit = kind_of(peak->context->params) == STREAM_FLOPS ? LIMIT_FLOPS
                             : peak->in_cache                               ? LIMIT_CACHE
                                                                            : LIMIT_MEMORY;
    if (!is_own_ceiling(peak->context->params)) {
        struct work work = roofline_work(&peak->roofline, timings, findings);
        if (work.min_seconds >= timings->subject) {
            work.min_seconds = timings->subject;
            work.limit = limit;
            work.source = PEAK_SELF;
        }
        return work;
    }
    const struct demand demand = demand_of(peak->context, &peak->loops.subject.stream);
    return (struct work){.amount = demand.amount,
                         .unit = demand.unit,
                         .min_seconds = timings->subject,
                         .limit = limit,
                         .source = PEAK_SELF};
}

static struct work work(void *state, const struct timings *timings, struct findings *findings)
{
    const struct peak_state *const peak = state;
    const struct context *const context = peak->context;
    warn_if_meant_for_memory(
        context->params, peak->in_cache && !param_is(context->params, "kind", "flops"), findings);
    const struct work whole = is_latency(context->params) ? latency_work(context, timings)
                                                          : stream_work(peak, timings, findings);
    parts_judge(context, &peak->loops, &whole, timings, findings);
    if (param_is(context->params, "memory", "remote"))
        detail_set(findings, "memory_domain", json_integer(peak->loops.subject.domain));
    return whole;
}

static void release(void *state)
{
    struct peak_state *const peak = state;
    peak_loops_release(&peak->loops);
    roofline_release(&peak->roofline);
}

const struct benchmark peak_benchmark = {
    .name = "peak",
    .summary = "the machine's memory and arithmetic ceilings, and its memory's latency",
    .keys = KEYS,
    .plan = plan_case,
    .workload = {.state_bytes = sizeof(struct peak_state),
                 .memory_bytes = memory_bytes,
                 .prepare = prepare,
                 .connect = connect_ranks,
                 .verify = verify,
                 .work = work,
                 .release = release},
    .presentation = {.size_label = "working set",
                     .size_in_bytes = true,
                     .shows_latency = is_latency,
                     .measures_ceilings = true},
};

/* The machine's own ceilings. A memory loop is set against the best copy of the same working set,
 * or against itself where it beats that. */
#include "benchmarks/benchmarks.h"

#include "benchmarks/outliers.h"
#include "benchmarks/peak/latency.h"
#include "benchmarks/peak/parts.h"
#include "benchmarks/wordings.h"
#include "common/numbers.h"
#include "harness/bounds/roofline.h"

#include <math.h>

/* All but the last are in the order of enum stream_kind. */
static const char *const KINDS[] = {"copy", "triad", "update", "load", "flops", "latency", NULL};
static const char *const STORES[] = {"best", "ordinary", "nontemporal", NULL};

static const struct parameter PARAMETERS[] = {
    {"kind", KIND_CHOICE, ROLE_WORK, .choices = KINDS, .help = "the loop that is timed"},
    {"bytes", KIND_BYTES, ROLE_SIZE, .derived = "1G a node, or 8 times the cache", .min = 1,
     .max = GIBI * GIBI, .help = "the working set of all ranks"},
    {"stores", KIND_CHOICE, ROLE_WORK, .choices = STORES, .can_be_void = true,
     .help = "ordinary stores go through the cache and nontemporal ones past it; best tries both"},
    {"memory", KIND_CHOICE, ROLE_WORK, .choices = (const char *const[]){"local", "remote", NULL},
     .quiet_default = true, .help = "for kind=latency: the nearest memory domain, or the farthest"},
    {"scope", KIND_CHOICE, ROLE_WORK, .choices = SCOPES, .quiet_default = true,
     .help = "the parts that are judged against each other: nodes, memory domains or cores"},
    MEANT_FOR_KEY,
    OUTLIERS_KEY("warn", "fail"),
    TOLERANCE_KEY("20"),
    {.name = NULL},
};

struct peak {
    struct stream stream; /* first, so that the stream's operation can reset it */
    const struct context *context;
    struct pages pages;
    struct roofline roofline;
    bool in_cache;
    struct latency latency; /* in place of the stream */
};

static bool is_latency(const json_t *params)
{
    return param_is(params, "kind", "latency");
}

static enum stream_kind kind_of(const json_t *params)
{
    return (enum stream_kind)param_choice(params, "kind", KINDS);
}

static double size(const json_t *params)
{
    return (double)param_integer(params, "bytes");
}

/* Other cores' loads would lengthen a latency, so by default a node has one rank for it. */
static void set_defaults(json_t *params)
{
    if (is_latency(params) && param_is(params, "scope", "node") && !param_is_set(params, "ranks") &&
        !param_is_set(params, "ranks_per_node"))
        param_set_integer(params, "ranks_per_node", 1);
}

static bool resolve(json_t *params, const struct site *site, struct error *error)
{
    if (param_is(params, "scope", "core") && param_integer(params, "threads") > 1)
        return FAIL(error, "scope=core needs one thread in each rank");
    if (param_is(params, "memory", "remote") && !is_latency(params))
        return FAIL(error, "memory=remote needs kind=latency");
    if (!param_is(params, "kind", "copy") && !param_is(params, "kind", "triad")) {
        if (param_is(params, "stores", "nontemporal"))
            return FAIL(error, "stores=nontemporal needs kind=copy or kind=triad");
        json_object_set_new(params, "stores", json_null());
    }
    if (param_is(params, "kind", "flops")) {
        json_object_set_new(params, "bytes", json_null());
        return true;
    }
    if (!param_is_set(params, "bytes"))
        param_set_integer(
            params, "bytes",
            larger(GIBI, 8 * (int64_t)site->cache_per_node) *
                (param_is(params, "on", "testbed") ? 1 : param_integer(params, "nodes")));
    const double min =
        (is_latency(params) ? MIN_CHASE_LINES * LINE_BYTES
                            : 8.0 * STREAM_BLOCK * stream_array_count(kind_of(params))) *
        (double)(param_integer(params, "ranks") * param_integer(params, "threads"));
    return size(params) >= min ||
           FAIL(error, "these ranks and threads need a working set of at least %.0f bytes", min);
}

static struct stream stream_of(const struct context *context)
{
    const json_t *const params = context->params;
    const int stores = param_is_set(params, "stores") ? param_choice(params, "stores", STORES) : 0;
    return stream_plan(kind_of(params), (enum stores)stores, context->threads,
                       param_integer(params, "bytes") / team_size(context->team));
}

static bool is_own_ceiling(const json_t *params)
{
    return kind_of(params) == STREAM_FLOPS || param_is_set(params, "network") ||
           (kind_of(params) == STREAM_COPY && param_is(params, "stores", "best"));
}

static struct demand demand_of(const struct context *context, const struct stream *stream)
{
    const double amount = stream_amount(stream) * team_size(context->team);
    return (struct demand){.working_bytes = size(context->params),
                           .amount = amount,
                           .unit = stream->kind == STREAM_FLOPS ? "flop/s" : "B/s",
                           .bytes = amount,
                           .flops = stream->kind == STREAM_TRIAD    ? amount / 12
                                    : stream->kind == STREAM_UPDATE ? amount / 16
                                                                    : 0};
}

static double memory_bytes(const struct context *context)
{
    if (is_latency(context->params))
        return latency_memory_bytes(context);
    const struct stream stream = stream_of(context);
    const struct demand demand = demand_of(context, &stream);
    return (double)stream_memory_bytes(&stream) +
           (is_own_ceiling(context->params) ? 0 : roofline_memory_bytes(context, &demand, 0));
}

static bool prepare(const struct context *context, void *state, struct error *error)
{
    struct peak *const peak = state;
    peak->context = context;
    if (!parts_hold_rank(context, error))
        return false;
    if (is_latency(context->params))
        return latency_prepare(&peak->latency, context, error);
    peak->stream = stream_of(context);
    const struct demand demand = demand_of(context, &peak->stream);
    return pages_map(&peak->pages, stream_memory_bytes(&peak->stream), error) &&
           (is_own_ceiling(context->params) ||
            roofline_prepare(&peak->roofline, context, &demand, 0, error));
}

static void reset(void *state)
{
    stream_reset(state);
}

static bool connect_ranks(void *state, struct operations *operations, struct error *error)
{
    struct peak *const peak = state;
    (void)error;
    peak->in_cache = fits_in_cache(peak->context, size(peak->context->params));
    if (is_latency(peak->context->params)) {
        operations->subject = latency_operation(&peak->latency);
        return true;
    }
    stream_place(&peak->stream, peak->pages.data);
    operations->subject = stream_operation("peak", &peak->stream);
    operations->subject.reset = reset;

    if (!is_own_ceiling(peak->context->params))
        roofline_connect(&peak->roofline, (struct borrowed_buffers){0}, operations);
    return true;
}

static bool verify(void *state, struct findings *findings, struct error *error)
{
    const struct peak *const peak = state;
    const double wrong =
        team_sum(peak->context->team, (double)(is_latency(peak->context->params)
                                                   ? chase_wrong_lanes(&peak->latency.chase)
                                                   : stream_wrong_elements(&peak->stream)));
    json_object_set_new(findings->checks, "wrong_elements", json_integer((json_int_t)wrong));
    return wrong == 0 || FAIL(error, "%.0f results are wrong", wrong);
}

static struct work work(const void *state, const struct timings *timings)
{
    const struct peak *const peak = state;
    if (is_latency(peak->context->params))
        return latency_work(peak->context, timings);
    if (!is_own_ceiling(peak->context->params)) {
        const struct work against_copy = roofline_work(&peak->roofline, timings);
        if (against_copy.min_seconds < timings->subject)
            return against_copy;
    }
    const struct demand demand = demand_of(peak->context, &peak->stream);
    const char *const limit = peak->stream.kind == STREAM_FLOPS ? "flops"
                              : peak->in_cache                  ? "cache"
                                                                : "memory";
    return (struct work){.amount = demand.amount,
                         .unit = demand.unit,
                         .min_seconds = timings->subject,
                         .limit = limit,
                         .source = "self"};
}

static void describe(void *state, const struct timings *timings, struct findings *findings)
{
    const struct peak *const peak = state;
    warn_if_meant_for_memory(peak->context->params,
                             peak->in_cache && peak->stream.kind != STREAM_FLOPS, findings);
    const struct work whole = work(state, timings);
    parts_judge(peak->context, whole.amount / team_size(peak->context->team), whole.unit,
                timings->own, findings);
    if (param_is(peak->context->params, "memory", "remote"))
        entry_set_integer(findings->details, "memory_domain", peak->latency.domain);
    if (!is_latency(peak->context->params) && !is_own_ceiling(peak->context->params))
        roofline_describe(&peak->roofline, timings, findings);
}

static void release(void *state)
{
    struct peak *const peak = state;
    pages_unmap(&peak->pages);
    pages_unmap(&peak->latency.pages);
    roofline_release(&peak->roofline);
}

const struct benchmark peak_benchmark = {
    .name = "peak",
    .summary = "the machine's memory and arithmetic ceilings, and its memory's latency",
    .parameters = PARAMETERS,
    .size_label = "working set",
    .size_in_bytes = true,
    .size = size,
    .shows_latency = is_latency,
    .wordings = PEAK_WORDINGS,
    .measures_ceilings = true,
    .set_defaults = set_defaults,
    .resolve = resolve,
    .memory_bytes = memory_bytes,
    .prepare = prepare,
    .state_bytes = sizeof(struct peak),
    .connect = connect_ranks,
    .verify = verify,
    .work = work,
    .describe = describe,
    .release = release,
};

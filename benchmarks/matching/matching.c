/* What a long queue costs: in MPI, libfabric or libintercube between two ranks, or in an engine of
 * the match unit alone. The peak is the same path with an empty queue. */
#include "benchmarks/matching/matching.h"

#include "benchmarks/benchmarks.h"
#include "benchmarks/findings.h"
#include "common/memory.h"
#include "common/quantity.h"
#include "harness/analysis/statistics.h"
#include "harness/cases/placing.h"
#include "harness/measure/stopwatch.h"
#include "kernels/matching/bench.h"

#include <math.h>
#include <omp.h>
#include <stdlib.h>
#include <string.h>

#define MIN_FITTED_DEPTH 64

#define MAX_EVICTION_BYTES (512 * MEBI)

static const char *const POSITIONS[] = {"last", "middle", "first", "random", NULL};
static const char *const TAGS[] = {"spread", "collide", "aligned", NULL};
static const int TAG_STRIDES[] = {1, 1021, 1024}; /* UCX has 1021 bins */
static const struct match_engine *const ENGINES[] = {&list_engine, &vector_engine, &hashed_engine};

static const struct parameter KEYS[] = {
    {"engine", KIND_CHOICE, ROLE_WORK,
     .choices = CHOICES("mpi", "fabric", "intercube", "list", "vector", "hashed"),
     .qualified = "fabric",
     .value_words = VALUE_WORDS({"mpi", "MPI"}, {"fabric", "libfabric"},
                                {"intercube", "libintercube"}, {"list", "linked list"},
                                {"vector", "vector search"}, {"hashed", "hash table"}),
     .help = "what matches: a library between two ranks, or one of our engines on one rank"},
    {"queue", KIND_CHOICE, ROLE_WORK, .choices = CHOICES("posted", "unexpected"),
     .words = "# queue", .help = "which queue is long: posted receives or unexpected messages"},
    {"depth", KIND_COUNT, ROLE_SIZE, "1024", .max = MEBI, .words = "depth #",
     .help = "how many other entries the queue holds"},
    {"position", KIND_CHOICE, ROLE_WORK, .choices = POSITIONS, .words = "match #",
     .help = "where in the queue the matching entry lies"},
    {"wildcards", KIND_COUNT, ROLE_WORK, "0", .max = 100, .words = "#% wildcards",
     .help = "percent of the receives that are for any source"},
    {"tags", KIND_CHOICE, ROLE_WORK, .choices = TAGS, .words = "# tags",
     .help = "the step between tags: 1 for spread, 1021 for collide, 1024 for aligned"},
    {"cache", KIND_CHOICE, ROLE_WORK, .choices = CHOICES("warm", "cold"), .words = "# cache",
     .help = "cold empties the cache before each match"},
    {"pattern", KIND_CHOICE, ROLE_WORK, .choices = CHOICES("pingpong", "stream"),
     .value_words = VALUE_WORDS({"pingpong", "ping-pong"}),
     .help = "pingpong sends one message at a time, and stream keeps 64 in flight"},
    {"offload", KIND_CHOICE, ROLE_WORK, .choices = CHOICES("no", "yes"),
     .value_words = VALUE_WORDS({"yes", "on a second core"}, {"no", "on the same core"}),
     .help = "yes runs the engine on a second core, which stands in for a network card"},
    {.name = NULL},
};

/* The timed trials: the full queue, shorter ones for the peak and the fit, and with offload=yes the
 * full queue without offload. */
enum { FULL, EMPTY, QUARTER, HALF, INLINE, TRIALS };

struct matching {
    const struct context *context;
    struct pages memory, eviction;
    struct pingpong pingpong;
    struct bench bench;
    struct trial {
        struct matching *owner;
        struct queue_workload workload;
        bool offloaded;
        int probe;
    } trials[TRIALS];
};

static const struct match_engine *engine_of(const struct params *params)
{
    for (size_t i = 0; i < COUNT_OF(ENGINES); i++) {
        if (param_is(params, "engine", ENGINES[i]->name))
            return ENGINES[i];
    }
    return NULL;
}

static bool is_fabric(const struct params *params)
{
    return strncmp(param_text(params, "engine"), "fabric", strlen("fabric")) == 0;
}

static const char *provider_of(const struct params *params)
{
    const char *const colon = strchr(param_text(params, "engine"), ':');
    return colon != NULL ? colon + 1 : NULL;
}

static struct queue_workload workload_of(const struct params *params)
{
    return (struct queue_workload){.depth = (int)param_integer(params, "depth"),
                                   .position =
                                       (enum position)param_choice(params, "position", POSITIONS),
                                   .wildcard_percent = (int)param_integer(params, "wildcards"),
                                   .tag_stride = TAG_STRIDES[param_choice(params, "tags", TAGS)],
                                   .unexpected = param_is(params, "queue", "unexpected"),
                                   .streams = param_is(params, "pattern", "stream")};
}

static bool plan_case(struct params *params, const struct site *site, struct job_plan *plan,
                      struct error *error)
{
    const bool alone = engine_of(params) != NULL;
    const bool offloaded = param_is(params, "offload", "yes");
    plan->is_one_link = true;
    /* A long queue leaves a library's pool of requests larger, and in another order. */
    plan->leaves_traces = !alone;
    if (params->ranks == 0)
        params->ranks = 2 - alone;
    if (params->nodes == 0 && param_is(params, "engine", "fabric:shm"))
        params->nodes = 1;
    if (offloaded && params->threads == 1)
        params->threads = 2;
    if (!place_ranks(params, site, plan, error))
        return false;
    const struct queue_workload workload = workload_of(params);
    if (offloaded && !alone)
        return FAIL(error, "only list, vector and hashed can be offloaded");
    if (params->ranks != 2 - alone || params->threads != 1 + offloaded)
        return FAIL(error, "a library takes two ranks, an engine one, and only offload=yes a "
                           "second thread");
    if (workload.streams && ((alone && !offloaded) || param_is(params, "cache", "cold")))
        return FAIL(error, "pattern=stream needs a library or offload=yes, and a warm cache");
    return alone || !workload.unexpected || workload.streams ||
           workload.position == POSITION_LAST ||
           FAIL(error, "a receive that finds its message waiting needs no round trip: use "
                       "pattern=stream for this position");
}

static int depth_of(const struct params *params)
{
    return (int)param_integer(params, "depth");
}

static bool shows_latency(const struct params *params)
{
    (void)params;
    return true;
}

static int64_t eviction_bytes(const struct context *context)
{
    return param_is(context->params, "cache", "cold")
               ? smaller((int64_t)(2 * context->cache_on_node) + 8 * MEBI, MAX_EVICTION_BYTES)
               : 0;
}

static double memory_bytes(const struct context *context)
{
    return 2 * bench_memory_bytes(depth_of(context->params)) + (double)eviction_bytes(context);
}

static bool library_holds(const struct params *params, struct error *error)
{
    const struct queue_workload workload = workload_of(params);
    const int entries = workload.depth + 1;
    return is_fabric(params) ? fabric_mailbox_holds(provider_of(params), entries, error)
           : param_is(params, "engine", "mpi")
               ? mpi_mailbox_holds(entries, workload_tag(&workload, workload.depth), error)
               : intercube_mailbox_holds(workload.unexpected ? entries : 0, error);
}

static bool prepare(const struct context *context, void *state, struct error *error)
{
    struct matching *const it = state;
    it->context = context;
    it->bench = (struct bench){engine_of(context->params), context->simd,
                               .oversubscribed = context->team->group.oversubscribed};
    return (eviction_bytes(context) == 0 ||
            pages_map(&it->eviction, eviction_bytes(context), error)) &&
           (it->bench.engine != NULL ||
            (library_holds(context->params, error) &&
             pages_map(&it->memory, pingpong_memory_bytes(depth_of(context->params)), error)));
}

static void drain(struct matching *it)
{
    struct error error;
    bench_drain(&it->bench);
    if (!pingpong_drain(&it->pingpong, &error))
        team_abort(it->context->team, error.text);
}

static void evict(const struct matching *it)
{
#pragma omp parallel num_threads(it->context->threads)
    for (int64_t at = (omp_get_thread_num() * LINE_BYTES); at < it->eviction.bytes;
         at += omp_get_num_threads() * LINE_BYTES)
        ((volatile char *)it->eviction.data)[at]++;
}

/* A library may keep one queue for all its communicators, so each trial builds its own anew. */
static void reset(void *state)
{
    const struct trial *const trial = state;
    struct matching *const it = trial->owner;
    struct error error;
    drain(it);
    it->bench.offloaded = trial->offloaded;
    if (it->bench.engine != NULL)
        bench_fill(&it->bench, &trial->workload);
    else if (!pingpong_fill(&it->pingpong, &trial->workload, &error) ||
             !pingpong_run(&it->pingpong, 1, &error))
        team_abort(it->context->team, error.text);
    if (it->eviction.bytes > 0)
        evict(it);
}

static bool run(void *state, int64_t iterations, struct error *error)
{
    struct matching *const it = ((struct trial *)state)->owner;
    if (it->bench.engine == NULL)
        return pingpong_run(&it->pingpong, iterations, error);
    bench_run(&it->bench, iterations);
    return true;
}

static bool open_library(struct matching *it, struct error *error)
{
    struct team *const team = it->context->team;
    const struct params *const params = it->context->params;
    const struct mailbox_settings settings = {.group = &team->group,
                                              .slots = pingpong_slots(depth_of(params)),
                                              .memory = it->memory.data,
                                              .memory_bytes = it->memory.bytes,
                                              .deadline = team->deadline};
    char *const name = text_format("case-%d", team->meetings++);
    const intercube_options options = {team->folder, name, .timeout_seconds = params->deadline};
    it->pingpong = (struct pingpong){
        is_fabric(params) ? fabric_mailbox_open(&settings, provider_of(params), error)
        : param_is(params, "engine", "mpi") ? mpi_mailbox_open(&settings)
                                            : intercube_mailbox_open(&settings, &options, error),
        team->group.rank == 0, .memory = it->memory.data};
    free(name);
    return it->pingpong.box != NULL;
}

static bool connect_ranks(void *state, struct operations *operations, struct error *error)
{
    static const char *const NAMES[TRIALS] = {"matching", "empty", "quarter", "half", "inline"};
    static const int QUARTERS[TRIALS] = {4, 0, 1, 2, 4};
    struct matching *const it = state;
    const bool offloaded = param_is(it->context->params, "offload", "yes");
    for (int i = FULL; i < (offloaded ? TRIALS : INLINE); i++) {
        struct trial *const trial = &it->trials[i];
        *trial = (struct trial){it, workload_of(it->context->params), offloaded && i != INLINE, 0};
        trial->workload.depth = trial->workload.depth * QUARTERS[i] / 4;
        const struct operation operation = {
            NAMES[i],
            trial,
            .reset = reset,
            .run = run,
            .runs_once = it->eviction.bytes > 0,
            .operations_per_iteration =
                it->bench.engine != NULL ? 1 : pingpong_matches_per_step(&trial->workload)};
        if (i == FULL)
            operations->subject = operation;
        else
            trial->probe = operations_add_probe(operations, operation);
    }
    return it->bench.engine != NULL || open_library(it, error);
}

static bool verify(void *state, struct findings *findings, struct error *error)
{
    struct matching *const it = state;
    drain(it);
    return verify_count(it->context->team, it->bench.wrong_matches + it->pingpong.wrong_matches,
                        "wrong_matches", "messages did not reach their own receive", findings,
                        error);
}

/* The slope of the time against the entries ahead of the match, over the four depths. A short
 * queue's is lost in the noise, and so is one below 0. */
static double fit_cost(const struct matching *it, const struct timings *timings)
{
    if (it->trials[FULL].workload.depth < MIN_FITTED_DEPTH)
        return NAN;
    double entries[INLINE];
    double seconds[INLINE];
    for (int i = FULL; i < INLINE; i++) {
        entries[i] = workload_entries_ahead(&it->trials[i].workload);
        seconds[i] = i == FULL ? timings->subject : timings->probes[it->trials[i].probe];
    }
    const double slope = fit_line(entries, seconds, INLINE).slope;
    return slope < 0 ? 0 : slope;
}

/* With a card, the host's share is its posting and its polling of answers that are ready. */
static double host_seconds(struct matching *it, const struct timings *timings)
{
    struct stopwatch watch = {0};
    const struct phase_hook hook = stopwatch_hook(&watch);
    const int64_t steps = round_up((int64_t)(0.01 / timings->subject) + 1, WORKLOAD_WINDOW);
    reset(&it->trials[FULL]);
    it->bench.hook = &hook;
    bench_run(&it->bench, steps);
    it->bench.hook = NULL;
    drain(it);
    return watch.totals[0][PHASE_COMPUTE] / (double)steps;
}

static struct work work(void *state, const struct timings *timings, struct findings *findings)
{
    struct matching *const it = state;
    struct arena *const arena = findings->arena;
    const double cost = fit_cost(it, timings);
    struct texts remarks = {0};
    detail_set(findings, "seconds_per_entry", codec_write(&NUMBER_CODEC, &cost));
    if (isfinite(cost))
        texts_add(arena, &remarks, "fitted: %.3f ns an entry", 1e9 * cost);
    if (it->trials[FULL].offloaded) {
        const double with = host_seconds(it, timings);
        const double without = timings->probes[it->trials[INLINE].probe];
        detail_set(findings, "host_seconds",
                   json_pack("{s:f, s:f}", "offloaded", with, "inline", without));
        texts_add(arena, &remarks, "the host spends %s a message, and %s without the card",
                  format_seconds(with).text, format_seconds(without).text);
    } else if (it->pingpong.box != NULL) {
        detail_set(findings, "provider", json_string(it->pingpong.box->provider));
        if (it->pingpong.box->transport != NULL) {
            const char *const transport = it->pingpong.box->transport(it->pingpong.box);
            detail_set(findings, "transport", json_string(transport));
            texts_add(arena, &remarks, "through %s", transport);
        }
        texts_add(
            arena, &remarks, "%s of a 1 MiB receive overlaps computing",
            format_percent(100 * overlap_measure(&it->pingpong, it->context->team, findings), 0)
                .text);
    }
    if (remarks.count > 0)
        findings->details.remark = texts_join(arena, remarks, "; ");
    return (struct work){.amount = 1,
                         .unit = "matches/s",
                         .min_seconds = timings->probes[it->trials[EMPTY].probe],
                         .limit = LIMIT_LATENCY,
                         .source = PEAK_SELF};
}

static void release(void *state)
{
    struct matching *const it = state;
    if (it->pingpong.box != NULL) {
        team_barrier(it->context->team);
        it->pingpong.box->close(it->pingpong.box);
    }
    pages_unmap(&it->memory);
    pages_unmap(&it->eviction);
}

const struct benchmark matching_benchmark = {
    .name = "matching",
    .summary = "what long queues of receives or messages cost",
    .keys = KEYS,
    .plan = plan_case,
    .workload = {.state_bytes = sizeof(struct matching),
                 .memory_bytes = memory_bytes,
                 .prepare = prepare,
                 .connect = connect_ranks,
                 .verify = verify,
                 .work = work,
                 .release = release},
    .presentation = {.size_label = "depth of the queue", .shows_latency = shows_latency},
};

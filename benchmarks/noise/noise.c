/* The time that interruptions take from every core, and what they cost a parallel program. The
 * case's own figures are those of a step of short work and an allreduce. */
#include "benchmarks/benchmarks.h"

#include "benchmarks/noise/cores.h"
#include "benchmarks/wordings.h"
#include "common/memory.h"
#include "common/quantity.h"
#include "harness/api/outliers.h"

#include <sched.h>
#include <stdlib.h>

#define SAMPLES_IN_DURATION 10

static const struct parameter PARAMETERS[] = {
    {"work", KIND_SECONDS, ROLE_SIZE, "100us", .help = "the work between two allreduces"},
    {"threshold", KIND_SECONDS, ROLE_WORK, "5us", .quiet_default = true,
     .help = "a longer gap between two readings of the clock is an interruption"},
    {"duration", KIND_SECONDS, ROLE_CONTROL, "2s", .help = "how long every core is watched"},
    OUTLIERS_KEY("warn", "fail"),
    {.name = NULL},
};

struct noise {
    const struct context *context;
    struct core_watch watch;
    int cpu;
    double work_seconds;
    uint64_t steps;
    int64_t wrong_sums;
};

static double size(const json_t *params)
{
    return 1e6 * param_number(params, "work");
}

static bool resolve(json_t *params, const struct site *site, struct error *error)
{
    const double duration = param_number(params, "duration");
    (void)site;
    if (param_is(params, "on", "testbed"))
        return FAIL(error, "a testbed's nodes share their cores, and would interrupt each other");
    if (param_integer(params, "threads") > 1)
        return FAIL(error, "it watches each core with a rank of its own, so threads must be 1");
    if (param_number(params, "work") > duration || param_number(params, "threshold") > duration)
        return FAIL(error, "work and threshold must not be longer than duration");
    return 2 * duration < param_number(params, "deadline") ||
           FAIL(error, "a launch takes about twice duration=%s, so it needs a longer deadline",
                format_seconds(duration).text);
}

static double memory_bytes(const struct context *context)
{
    (void)context;
    return 2.0 * sizeof(struct core_watch);
}

static bool prepare(const struct context *context, void *state, struct error *error)
{
    struct noise *const it = state;
    it->context = context;
    it->work_seconds = param_number(context->params, "work");
    it->watch.duration = param_number(context->params, "duration");
    it->watch.threshold = param_number(context->params, "threshold");
    if (context->team->group.oversubscribed)
        return FAIL(error, "its ranks share cores, and would interrupt each other");
    const double gap = shortest_clock_gap();
    return it->watch.threshold >= 4 * gap ||
           FAIL(error, "a reading of the clock takes %s, and threshold must be four times that",
                format_seconds(gap).text);
}

static void checked_allreduce(struct noise *it)
{
    it->wrong_sums += !group_sum_is_right(&it->context->team->group, it->steps++);
}

static bool run_steps(void *state, int64_t iterations, struct error *error)
{
    struct noise *const it = state;
    (void)error;
    for (int64_t i = 0; i < iterations; i++) {
        spin_uninterrupted(it->work_seconds, it->watch.threshold);
        checked_allreduce(it);
    }
    return true;
}

static bool run_allreduces(void *state, int64_t iterations, struct error *error)
{
    (void)error;
    for (int64_t i = 0; i < iterations; i++)
        checked_allreduce(state);
    return true;
}

/* The samples are long, so that their median does not leave out a rare interruption. */
static bool connect_ranks(void *state, struct operations *operations, struct error *error)
{
    struct noise *const it = state;
    (void)error;
    team_barrier(it->context->team);
    watch_core(&it->watch);
    it->cpu = sched_getcpu();
    operations->subject =
        (struct operation){"noise", it, .run = run_steps,
                           .min_sample_seconds = it->watch.duration / SAMPLES_IN_DURATION};
    operations_add_probe(operations, (struct operation){"allreduce", it, .run = run_allreduces});
    return true;
}

static bool verify(void *state, struct findings *findings, struct error *error)
{
    const struct noise *const it = state;
    const double wrong = team_sum(it->context->team, (double)it->wrong_sums);
    entry_set_integer(findings->checks, "wrong_sums", (int64_t)wrong);
    return wrong == 0 || FAIL(error, "%.0f sums are wrong", wrong);
}

static struct work work(const void *state, const struct timings *timings)
{
    const struct noise *const it = state;
    return (struct work){.amount = 1,
                         .unit = "steps/s",
                         .min_seconds = it->work_seconds + timings->probes[0],
                         .limit = "latency",
                         .source = "self"};
}

static void describe(void *state, const struct timings *timings, struct findings *findings)
{
    struct noise *const it = state;
    struct team *const team = it->context->team;
    const struct core_noise own = core_noise_of(&it->watch, it->context->node, it->cpu);
    struct histogram *const lengths = &it->watch.lengths;
    team_merge(team, lengths);
    struct core_noise *const cores = team_collect(team, &own, sizeof own);
    if (cores == NULL)
        return;
    json_t *const noise = cores_judge(cores, team_size(team), it->context->node_names, findings);
    const double p99 = histogram_quantile(lengths, 0.99);
    const double slowdown = timings->subject / work(it, timings).min_seconds;
    json_object_update_new(noise, json_pack("{s:I, s:f, s:f, s:f}", "interruptions",
                                            (json_int_t)histogram_count(lengths), "longest",
                                            lengths->longest, "p99", p99, "slowdown", slowdown));
    json_object_set_new(findings->details, "noise", noise);
    json_object_set_new(
        findings->details, "remark",
        json_sprintf("the cores lose %.2f%% of their time; the longest interruption is %s, and the "
                     "99th percentile %s; a step takes %.3f times as long as undisturbed",
                     100 * entry_number(noise, "lost_share"), format_seconds(lengths->longest).text,
                     format_seconds(p99).text, slowdown));
    free(cores);
}

static void release(void *state)
{
    (void)state;
}

const struct benchmark noise_benchmark = {
    .name = "noise",
    .summary = "the interruptions of every core, and what they cost a loop with an allreduce",
    .parameters = PARAMETERS,
    .size_label = "microseconds of work in a step",
    .size = size,
    .wordings = NOISE_WORDINGS,
    .resolve = resolve,
    .memory_bytes = memory_bytes,
    .prepare = prepare,
    .state_bytes = sizeof(struct noise),
    .connect = connect_ranks,
    .verify = verify,
    .work = work,
    .describe = describe,
    .release = release,
};

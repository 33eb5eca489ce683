/* The time that interruptions take from every core, and what they cost a parallel program. The
 * case's own figures are those of a step of short work and an allreduce. */
#include "benchmarks/noise/noise.h"

#include "benchmarks/benchmarks.h"
#include "benchmarks/findings.h"
#include "common/quantity.h"
#include "harness/cases/placing.h"

static const struct parameter KEYS[] = {
    {"work", KIND_SECONDS, ROLE_SIZE, "100us", .words = "# s of work a step",
     .help = "the work between two allreduces"},
    {"threshold", KIND_SECONDS, ROLE_WORK, "5us", .quiet_default = true, .words = "gaps over # s",
     .help = "a longer gap between two readings of the clock is an interruption"},
    {"duration", KIND_SECONDS, ROLE_CONTROL, "2s", .help = "how long every core is watched"},
    OUTLIERS_KEY("warn", "fail"),
    {.name = NULL},
};

struct noise {
    const struct context *context;
    struct core_watch watch;
    struct steps {
        const struct noise *owner;
        double work_seconds;
        uint64_t count;
        int64_t wrong_sums;
    } working, idle;
};

static double size(const struct params *params)
{
    return 1e6 * param_number(params, "work");
}

static bool plan_case(struct params *params, const struct site *site, struct job_plan *plan,
                      struct error *error)
{
    const double duration = param_number(params, "duration");
    if (!place_ranks(params, site, plan, error))
        return false;
    if (params->on == BACKEND_TESTBED)
        return FAIL(error, "a testbed's nodes share their cores, and would interrupt each other");
    if (params->threads > 1)
        return FAIL(error, "it watches each core with a rank of its own, so threads must be 1");
    if (param_number(params, "work") > duration || param_number(params, "threshold") > duration)
        return FAIL(error, "work and threshold must not be longer than duration");
    return 2 * duration < params->deadline ||
           FAIL(error, "a launch takes about twice duration=%s, so it needs a longer deadline",
                format_seconds(duration).text);
}

static bool prepare(const struct context *context, void *state, struct error *error)
{
    struct noise *const it = state;
    it->context = context;
    it->working = (struct steps){it, .work_seconds = param_number(context->params, "work")};
    it->idle = (struct steps){.owner = it};
    it->watch.duration = param_number(context->params, "duration");
    it->watch.threshold = param_number(context->params, "threshold");
    if (context->team->group.oversubscribed)
        return FAIL(error, "its ranks share cores, and would interrupt each other");
    return clock_resolves(it->watch.threshold, error);
}

static void survey(void *state, struct findings *findings)
{
    struct noise *const it = state;
    (void)findings;
    team_barrier(it->context->team);
    watch_core(&it->watch);
}

static bool run(void *state, int64_t iterations, struct error *error)
{
    struct steps *const it = state;
    (void)error;
    for (int64_t i = 0; i < iterations; i++) {
        if (it->work_seconds > 0)
            spin_uninterrupted(it->work_seconds, it->owner->watch.threshold);
        it->wrong_sums += !group_sum_is_right(&it->owner->context->team->group, it->count++);
    }
    return true;
}

/* The samples are long, so that their median does not leave out a rare interruption. */
static bool connect_ranks(void *state, struct operations *operations, struct error *error)
{
    struct noise *const it = state;
    (void)error;
    operations->survey = survey;
    operations->subject = (struct operation){"noise", &it->working, .run = run,
                                             .min_sample_seconds = it->watch.duration / 10};
    operations_add_probe(operations, (struct operation){"allreduce", &it->idle, .run = run});
    return true;
}

static bool verify(void *state, struct findings *findings, struct error *error)
{
    const struct noise *const it = state;
    return verify_count(it->context->team, it->working.wrong_sums + it->idle.wrong_sums,
                        "wrong_sums", "sums are wrong", findings, error);
}

static struct work work(void *state, const struct timings *timings, struct findings *findings)
{
    struct noise *const it = state;
    const double undisturbed = it->working.work_seconds + timings->probes[0];
    cores_describe(it->context, &it->watch, timings->subject / undisturbed, findings);
    return (struct work){1, "steps/s", undisturbed, .limit = LIMIT_LATENCY, .source = PEAK_SELF};
}

const struct benchmark noise_benchmark = {
    .name = "noise",
    .summary = "the interruptions of every core, and what they cost a loop with an allreduce",
    .keys = KEYS,
    .plan = plan_case,
    .workload = {.state_bytes = sizeof(struct noise),
                 .prepare = prepare,
                 .connect = connect_ranks,
                 .verify = verify,
                 .work = work},
    .presentation = {.size_label = "microseconds of work in a step", .size = size},
};

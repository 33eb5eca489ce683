#include "harness/user/declared.h"

#include "harness/cases/placing.h"

#include <limits.h>
#include <math.h>

#define PROBE_SAMPLE_SECONDS 5e-3

struct declared declared_of(const struct context *context)
{
    struct declared it = {.context = context};
    struct error error;
    if (!source_work(context->params, &it.work, &error))
        team_abort(context->team, error.text);
    const double seen = context->params->source->working_bytes;
    it.working_bytes = it.work.memory > 0 ? it.work.memory
                       : seen > 0         ? seen
                                          : declared_touched_bytes(&it.work);
    it.has_peak = (it.work.bytes > 0 || it.work.flops > 0) && context->params->network == NULL &&
                  !context->skips_probes;
    return it;
}

static struct demand demand_of(const struct declared *it)
{
    const struct declared_work *const work = &it->work;
    return (struct demand){.working_bytes = it->working_bytes,
                           .amount = work->amount,
                           .unit = work->unit,
                           .bytes = work->bytes,
                           .mix = {work->bytes_read, work->bytes_written, work->bytes_updated},
                           .flops = work->flops,
                           .single_precision = work->precision == SINGLE_PRECISION,
                           .bytes_off_node = work->message_bytes,
                           .latencies = (int)fmin(work->messages, INT_MAX)};
}

static double probe_bytes(const struct declared *it)
{
    const struct demand demand = demand_of(it);
    return it->has_peak ? roofline_memory_bytes(it->context, &demand, NOTHING_BORROWED) : 0;
}

double declared_memory_bytes(const struct context *context)
{
    const struct declared it = declared_of(context);
    return it.work.memory / team_size(context->team) + probe_bytes(&it);
}

/* The probes' workers have ended before the program starts. */
static double program_memory_bytes(const struct context *context)
{
    const struct declared it = declared_of(context);
    return fmax(it.work.memory / team_size(context->team), probe_bytes(&it));
}

bool declared_prepare(struct declared *it, struct error *error)
{
    const struct demand demand = demand_of(it);
    return !it->has_peak ||
           roofline_prepare(&it->roofline, it->context, &demand, NOTHING_BORROWED, error);
}

void declared_connect(struct declared *it, struct operations *operations)
{
    if (it->has_peak)
        roofline_connect(&it->roofline, NOTHING_BORROWED, operations);
}

struct work declared_work(void *state, const struct timings *timings, struct findings *findings)
{
    const struct declared *const it = state;
    if (!it->has_peak)
        return (struct work){.amount = it->work.amount, .unit = it->work.unit};
    const struct work work = roofline_work(&it->roofline, timings, findings);
    findings->details.working_bytes = it->working_bytes;
    return work;
}

void declared_release(void *state)
{
    roofline_release(&((struct declared *)state)->roofline);
}

static bool plan_program(struct params *params, const struct site *site, struct job_plan *plan,
                         struct error *error)
{
    return place_ranks(params, site, plan, error) &&
           (params->on != BACKEND_SIMGRID || params->source->program->runs_for != RUNS_FOR_TIME ||
            FAIL(error, "it runs for a fixed time, so on another network it would do other work "
                        "than it does in a recording"));
}

static bool prepare_probes(const struct context *context, void *state, struct error *error)
{
    *(struct declared *)state = declared_of(context);
    return declared_prepare(state, error);
}

static bool connect_probes(void *state, struct operations *operations, struct error *error)
{
    (void)error;
    declared_connect(state, operations);
    for (int i = 0; i < operations->probe_count; i++)
        operations->probes[i].min_sample_seconds = PROBE_SAMPLE_SECONDS;
    return true;
}

static struct work work_of_probes(void *state, const struct timings *timings,
                                  struct findings *findings)
{
    struct team *const team = ((const struct declared *)state)->context->team;
    const struct resident_memory idle = team->idle_memory;
    findings->details.idle_anonymous_bytes = team_max(team, idle.anonymous);
    findings->details.idle_mapped_bytes = team_max(team, idle.files + idle.shared);
    return declared_work(state, timings, findings);
}

const struct benchmark program_probes = {
    .plan = plan_program,
    .workload = {.state_bytes = sizeof(struct declared),
                 .memory_bytes = program_memory_bytes,
                 .prepare = prepare_probes,
                 .connect = connect_probes,
                 .work = work_of_probes,
                 .release = declared_release},
};

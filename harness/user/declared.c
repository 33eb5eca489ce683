#include "harness/user/declared.h"

#include "harness/cases/placing.h"

#include <limits.h>
#include <math.h>

#define PROBE_SAMPLE_SECONDS 5e-3

static struct declared declared_of(const struct context *context)
{
    struct declared it = {.context = context};
    struct error error;
    if (!source_work(context->params, &it.work, &error))
        team_abort(context->team, error.text);
    it.has_peak = (it.work.bytes > 0 || it.work.flops > 0) && context->params->network == NULL;
    return it;
}

static struct demand demand_of(const struct declared_work *work)
{
    return (struct demand){.working_bytes = work->memory > 0 ? work->memory : work->bytes,
                           .amount = work->amount,
                           .unit = work->unit,
                           .bytes = work->bytes,
                           .flops = work->flops,
                           .bytes_off_node = work->message_bytes,
                           .latencies = (int)fmin(work->messages, INT_MAX)};
}

double declared_memory_bytes(const struct context *context)
{
    const struct declared it = declared_of(context);
    const struct demand demand = demand_of(&it.work);
    return it.work.memory / team_size(context->team) +
           (it.has_peak ? roofline_memory_bytes(context, &demand, 0) : 0);
}

bool declared_prepare(const struct context *context, void *state, struct error *error)
{
    struct declared *const it = state;
    *it = declared_of(context);
    const struct demand demand = demand_of(&it->work);
    return !it->has_peak || roofline_prepare(&it->roofline, context, &demand, 0, error);
}

void declared_connect(struct declared *it, struct operations *operations)
{
    if (it->has_peak)
        roofline_connect(&it->roofline, (struct borrowed_buffers){0}, operations);
}

struct work declared_work(void *state, const struct timings *timings, struct findings *findings)
{
    const struct declared *const it = state;
    if (!it->has_peak)
        return (struct work){.amount = it->work.amount, .unit = it->work.unit};
    const struct work work = roofline_work(&it->roofline, timings, findings);
    if (it->work.bytes == 0) /* the roofline's figure divides by the bytes */
        findings->details.roofline = NULL;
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
           (params->on == BACKEND_NATIVE || FAIL(error, "a program runs only on=native"));
}

static bool connect_probes(void *state, struct operations *operations, struct error *error)
{
    (void)error;
    declared_connect(state, operations);
    for (int i = 0; i < operations->probe_count; i++)
        operations->probes[i].min_sample_seconds = PROBE_SAMPLE_SECONDS;
    return true;
}

const struct benchmark program_probes = {
    .plan = plan_program,
    .workload = {.state_bytes = sizeof(struct declared),
                 .memory_bytes = declared_memory_bytes,
                 .prepare = declared_prepare,
                 .connect = connect_probes,
                 .work = declared_work,
                 .release = declared_release},
};

#include "harness/user/declared.h"

#include <limits.h>
#include <math.h>

static struct declared declared_of(const struct context *context)
{
    struct declared it = {.context = context};
    struct error error;
    if (!source_work(context->params, &it.work, &error))
        team_abort(context->team, error.text);
    it.has_peak =
        (it.work.bytes > 0 || it.work.flops > 0) && !param_is_set(context->params, "network");
    return it;
}

static struct demand demand_of(const struct declared_work *work)
{
    return (struct demand){.working_bytes = work->memory > 0 ? work->memory : work->bytes,
                           .amount = work->amount,
                           .unit = work->unit.text,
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

struct work declared_work(const void *state, const struct timings *timings)
{
    const struct declared *const it = state;
    return it->has_peak ? roofline_work(&it->roofline, timings)
                        : (struct work){.amount = it->work.amount, .unit = it->work.unit.text};
}

void declared_describe(void *state, const struct timings *timings, struct findings *findings)
{
    const struct declared *const it = state;
    if (it->has_peak && it->work.bytes > 0) /* the roofline's figure divides by the bytes */
        roofline_describe(&it->roofline, timings, findings);
}

void declared_release(void *state)
{
    roofline_release(&((struct declared *)state)->roofline);
}

#include "benchmarks/peak/peak.h"

#define LOADS_PER_ITERATION 1021 /* a prime, so that a lost iteration shows in the check */

static struct chase chase_of(const struct context *context)
{
    return chase_plan(context->threads,
                      param_integer(context->params, "bytes") / team_size(context->team));
}

double latency_memory_bytes(const struct context *context)
{
    const struct chase chase = chase_of(context);
    return (double)chase_memory_bytes(&chase);
}

bool latency_prepare(struct latency *latency, const struct context *context, struct error *error)
{
    *latency = (struct latency){.chase = chase_of(context), .domain = -1};
    if (!pages_map(&latency->pages, chase_memory_bytes(&latency->chase), error))
        return false;
    if (!param_is(context->params, "memory", "remote"))
        return true;
    latency->domain = binding_remote_domain(context->machine, context->binding->first_processor);
    return latency->domain >= 0
               ? binding_place_pages(context->machine, latency->domain, &latency->pages, error)
               : FAIL(error, "memory=remote needs a node with several memory domains");
}

static bool run(void *state, int64_t iterations, struct error *error)
{
    (void)error;
    chase_run(state, iterations * LOADS_PER_ITERATION);
    return true;
}

/* One lap leaves the caches as every later lap finds them. Building the cycle left other lines
 * there, which in a large one are too few to matter. */
struct operation latency_operation(struct latency *latency)
{
    chase_place(&latency->chase, latency->pages.data);
    chase_run(&latency->chase, smaller(latency->chase.lines, 2 * MEBI));
    return (struct operation){"peak", &latency->chase, .run = run,
                              .operations_per_iteration = LOADS_PER_ITERATION};
}

struct work latency_work(const struct context *context, const struct timings *timings)
{
    return (struct work){.amount = (double)team_size(context->team) * context->threads,
                         .unit = "loads/s",
                         .min_seconds = timings->subject,
                         .limit = LIMIT_LATENCY,
                         .source = PEAK_SELF};
}

#include "benchmarks/peak/peak.h"

#include "common/numbers.h"
#include "harness/bounds/roofline.h"
#include "harness/machine/domains.h"

#define LOADS_PER_ITERATION 1021 /* a prime, so that a lost iteration shows in the check */

const char *const PEAK_KINDS[] = {"copy", "triad", "update", "load", "flops", "latency", NULL};
const char *const PEAK_STORES[] = {"best", "ordinary", "nontemporal", NULL};

struct peak_loop peak_loop_plan(const struct context *context)
{
    const struct params *const params = context->params;
    const int64_t bytes = param_integer(params, "bytes") / team_size(context->team);
    if (param_is(params, "kind", "latency"))
        return (struct peak_loop){
            .is_chase = true, .chase = chase_plan(context->threads, bytes), .domain = -1};
    const int stores =
        param_is_set(params, "stores") ? param_choice(params, "stores", PEAK_STORES) : 0;
    return (struct peak_loop){
        .stream = stream_plan((enum stream_kind)param_choice(params, "kind", PEAK_KINDS),
                              (enum stores)stores, context->threads, bytes),
        .domain = -1};
}

int64_t peak_loop_bytes(const struct peak_loop *loop)
{
    return loop->is_chase ? chase_memory_bytes(&loop->chase) : stream_memory_bytes(&loop->stream);
}

bool peak_loop_map(struct peak_loop *loop, const struct context *context, int domain,
                   struct error *error)
{
    loop->domain = domain;
    return pages_map(&loop->pages, peak_loop_bytes(loop), error) &&
           (domain < 0 || domain_place_pages(context->machine, domain, &loop->pages, error));
}

static bool run_chase(void *state, int64_t iterations, struct error *error)
{
    (void)error;
    chase_run(state, iterations * LOADS_PER_ITERATION);
    return true;
}

static void reset_stream(void *state)
{
    stream_reset(state);
}

struct operation peak_loop_operation(struct peak_loop *loop, const char *name)
{
    if (!loop->is_chase) {
        stream_place(&loop->stream, loop->pages.data);
        struct operation operation = stream_operation(name, &loop->stream);
        operation.reset = reset_stream;
        return operation;
    }
    /* One lap leaves the caches as every later lap finds them. Building the cycle left other lines
     * there, which in a large one are too few to matter. */
    chase_place(&loop->chase, loop->pages.data);
    chase_run(&loop->chase, smaller(loop->chase.lines, 2 * MEBI));
    return (struct operation){name, &loop->chase, .run = run_chase,
                              .operations_per_iteration = LOADS_PER_ITERATION};
}

int64_t peak_loop_wrong_elements(const struct peak_loop *loop)
{
    return loop->is_chase ? chase_wrong_lanes(&loop->chase) : stream_wrong_elements(&loop->stream);
}

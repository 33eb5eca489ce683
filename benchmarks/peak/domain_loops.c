#include "benchmarks/peak/peak.h"

#include "common/numbers.h"
#include "common/quantity.h"
#include "harness/machine/domains.h"

static bool is_by_domain(const struct params *params)
{
    return param_is(params, "scope", "numa") && !param_is(params, "kind", "flops");
}

/* The domain of a rank's nth loop, of which the first is the subject; or -1. A figure that names a
 * domain must come from there, even if the domain is full of cached files or a policy prefers
 * another. */
static int domain_of(const struct context *context, int processor, int nth)
{
    const struct params *const params = context->params;
    if (context->machine == NULL)
        return -1;
    if (param_is(params, "memory", "remote"))
        return nth == 0 ? domain_remote(context->machine, processor) : -1;
    if (nth > 0)
        return is_by_domain(params) && nth <= MAX_CORELESS
                   ? domain_without_cores(context->machine, processor, nth - 1)
                   : -1;
    return context->binding->numa >= 0 &&
                   (is_by_domain(params) || param_is(params, "kind", "latency"))
               ? domain_home(context->machine, processor)
               : -1;
}

static int count_loops(const struct context *context)
{
    int count = 1;
    while (domain_of(context, context->binding->first_processor, count) >= 0)
        count++;
    return count;
}

double peak_loops_bytes(const struct context *context)
{
    const struct peak_loop loop = peak_loop_plan(context);
    return (double)peak_loop_bytes(&loop) * count_loops(context);
}

static bool fits_in_domain(const struct context *context, int domain, int64_t bytes,
                           struct error *error)
{
    double needed = 0;
    for (int rank = 0; rank < context->members_on_host; rank++) {
        for (int nth = 0; nth <= MAX_CORELESS; nth++)
            needed += domain_of(context, context->processors_on_host[rank], nth) == domain
                          ? (double)bytes
                          : 0;
    }
    const double available = domain_available_bytes(context->machine, domain);
    return needed <= available ||
           FAIL(error, "it needs %s in memory domain %d of %s, which has %s available",
                format_bytes(needed).text, domain, context->node_names[context->node].text,
                format_bytes(available).text);
}

bool peak_loops_prepare(struct peak_loops *loops, const struct context *context,
                        struct error *error)
{
    loops->coreless_count = count_loops(context) - 1;
    for (int nth = 0; nth <= loops->coreless_count; nth++) {
        struct peak_loop *const loop = nth == 0 ? &loops->subject : &loops->coreless[nth - 1];
        const int domain = domain_of(context, context->binding->first_processor, nth);
        if (domain < 0 && param_is(context->params, "memory", "remote"))
            return FAIL(
                error,
                "memory=remote needs several memory domains with cores that this job may use");
        *loop = peak_loop_plan(context);
        if (!peak_loop_map(loop, context, domain, error) ||
            (domain >= 0 && !fits_in_domain(context, domain, peak_loop_bytes(loop), error)))
            return false;
    }
    return true;
}

static bool run_nothing(void *state, int64_t iterations, struct error *error)
{
    (void)state, (void)iterations, (void)error;
    return true;
}

static const char *choose_nothing(void *state, int candidate)
{
    (void)state, (void)candidate;
    return "idle";
}

void peak_loops_add_probes(struct peak_loops *loops, const struct context *context,
                           struct operations *operations)
{
    static const char NAME[] = "memory without cores";
    const int rounds = (int)team_max(context->team, loops->coreless_count);
    loops->first_probe = operations->probe_count;
    for (int i = 0; i < rounds && operations->probe_count < MAX_PROBES; i++) {
        struct operation *const probe = &operations->probes[operations->probe_count++];
        *probe = i < loops->coreless_count
                     ? peak_loop_operation(&loops->coreless[i], NAME)
                     : (struct operation){NAME, .candidates = operations->subject.candidates,
                                          .choose = choose_nothing, .run = run_nothing};
        /* The first check comes before the probes' first turn. */
        if (probe->reset != NULL)
            probe->reset(probe->state);
        probe->run(probe->state, 1, &(struct error){0});
    }
    loops->coreless_count =
        (int)smaller(loops->coreless_count, operations->probe_count - loops->first_probe);
}

int64_t peak_loops_wrong_elements(const struct peak_loops *loops)
{
    int64_t wrong = peak_loop_wrong_elements(&loops->subject);
    for (int i = 0; i < loops->coreless_count; i++)
        wrong += peak_loop_wrong_elements(&loops->coreless[i]);
    return wrong;
}

void peak_loops_release(struct peak_loops *loops)
{
    pages_unmap(&loops->subject.pages);
    for (int i = 0; i < MAX_CORELESS; i++)
        pages_unmap(&loops->coreless[i].pages);
}

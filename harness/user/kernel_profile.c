#include "harness/user/kernel_profile.h"

#include "harness/user/profiling.h"
#include "harness/user/testbed_run.h"

#include <dlfcn.h>
#include <math.h>
#include <stdlib.h>

#define PROFILE_BUDGET_SHARE 0.5
#define MAX_RECORDED_RUNS 100

const struct profile_controls *kernel_profile_watch(const struct context *context)
{
    struct team *const team = context->team;
    const struct profile_controls *const profiler =
        context->profiles_kernel || team->testbed != NULL
            ? dlsym(RTLD_DEFAULT, PROFILE_CONTROLS_SYMBOL)
            : NULL;
    if (team_max(team, profiler == NULL) > 0 || profiler == NULL)
        return NULL;
    profiler->watch(profile_ranks_per_core(team->group.oversubscribed,
                                           context->members_on_host * context->threads,
                                           machine_cores(context->machine)));
    return profiler;
}

/* Collective. Only the first rank gets the counts. */
static struct port_counts count_ports(const struct profile_controls *profiler, struct team *team,
                                      struct arena *arena)
{
    struct port_counts counts = {0};
    struct error error;
    profiler->meet();
    if (team_member(team) == 0 && !testbed_count_ports(team->testbed, arena, &counts, &error))
        team_abort(team, error.text);
    profiler->meet();
    return counts;
}

static void judge(const struct context *context, struct testbed_run *run, struct rank_span span,
                  struct findings *findings)
{
    struct team *const team = context->team;
    run->ranks.count = team_size(team);
    run->ranks.items = arena_allocate(findings->arena, run->ranks.count, sizeof span);
    team_gather(team, &span, sizeof span, run->ranks.items);
    run->cores = testbed_run_cores(context->machine);
    struct error error;
    if (team_member(team) == 0 &&
        !testbed_run_judge(findings->arena, context->params, run, &findings->details, &error))
        findings->refusal = arena_text(findings->arena, error.text);
}

void kernel_profile_take(const struct profile_controls *profiler, const struct context *context,
                         const struct operation *kernel, double seconds, struct findings *findings)
{
    struct team *const team = context->team;
    const bool is_emulated = team->testbed != NULL;
    const double target =
        fmax(PROFILE_BUDGET_SHARE * context->params->budget,
             testbed_sample_seconds(is_emulated ? context->params->link_rate : 0));
    const double most = params_ask_for_forecast(context->params) ? MAX_RECORDED_RUNS : 1e9;
    struct testbed_run run = {.operations = team_max(team, ceil(fmin(target / seconds, most)))};
    struct port_counts before = {0};
    struct rank_span span = {0};
    operation_reset(kernel);
    team_barrier(team);
    if (is_emulated) {
        before = count_ports(profiler, team, findings->arena);
        profiler->open_span();
    }
    profiler->start();
    kernel->run(kernel->state, (int64_t)run.operations, NULL);
    if (is_emulated) {
        profiler->pause();
        span = profiler->close_span();
        run.sent = count_ports(profiler, team, findings->arena);
        port_counts_subtract(&run.sent, before);
    }
    struct profile_totals *const totals = profiler->finish(run.operations);
    run.profile =
        totals != NULL ? profile_of_totals(findings->arena, totals, run.operations) : NULL;
    free(totals);
    if (is_emulated) {
        run.timed_seconds = team_max(team, span.seconds) / run.operations;
        judge(context, &run, span, findings);
    }
    findings->profile = context->profiles_kernel ? run.profile : NULL;
}

#include "harness/user/testbed_program.h"

#include "common/build.h"
#include "harness/user/profiling.h"
#include "harness/user/program_case.h"
#include "harness/user/testbed_run.h"

#include <math.h>

bool testbed_program_can_run(struct arena *arena, const struct params *params, struct error *error)
{
    if (build_companion(arena, PROFILE_LIBRARY) == NULL)
        return FAIL(error, NO_PROFILE_LIBRARY);
    return !program_case_is_static(params) ||
           FAIL(error, "the testbed must preload a library, and the program is linked statically");
}

static int own_cores(void)
{
    struct machine *const machine = machine_open(0, &(struct error){0});
    const int cores = machine != NULL ? testbed_run_cores(machine) : 1;
    machine_close(machine);
    return cores;
}

int testbed_program_ranks_per_core(const struct params *params)
{
    const int busy = (int)(params->ranks * params->threads);
    const int cores = own_cores();
    return profile_ranks_per_core(busy > cores, busy, cores);
}

/* The ranks wait for each other in MPI_Init and in MPI_Finalize, so the longest of each part
 * counts. A printed time that is longer than their sum has MPI's start or end in it. */
static void take_own_time(const struct params *params, struct program_totals *totals)
{
    struct emulated_rank most = {0};
    FOR_EACH (const struct emulated_rank, rank, totals->emulated) {
        most.before_seconds = fmax(most.before_seconds, rank->before_seconds);
        most.span.seconds = fmax(most.span.seconds, rank->span.seconds);
        most.after_seconds = fmax(most.after_seconds, rank->after_seconds);
    }
    const struct program *const program = params->source->program;
    totals->wall_seconds = most.before_seconds + most.span.seconds + most.after_seconds;
    totals->start_seconds = most.before_seconds;
    totals->gather_seconds = 0;
    if (program->seconds == NULL && program->rate == NULL)
        totals->seconds = totals->wall_seconds;
    else if (program->runs_for != RUNS_FOR_TIME && totals->emulated.items[0].has_span)
        totals->seconds = fmin(totals->seconds, totals->wall_seconds);
}

bool testbed_program_judge(struct arena *arena, const struct params *params,
                           const struct testbed_plan *plan, struct program_totals *totals,
                           struct details *details, struct error *error)
{
    const struct emulated_rank *const first = &totals->emulated.items[0];
    if (first->failure != NULL)
        return FAIL(error, "%s", first->failure);
    if (totals->first_move != NULL)
        return FAIL(error,
                    "it chooses its own cores, as if each node had some to itself (%s). Turn that "
                    "off, or use on=simgrid",
                    totals->first_move);
    take_own_time(params, totals);
    const bool runs_for_time = params->source->program->runs_for == RUNS_FOR_TIME;
    struct testbed_run run = {.sent = first->sent,
                              .operations = 1,
                              .timed_seconds =
                                  runs_for_time ? totals->wall_seconds : totals->seconds,
                              .profile = totals->profile,
                              .cores = own_cores()};
    FOR_EACH (const struct emulated_rank, rank, totals->emulated)
        APPEND(arena, &run.ranks, rank->span);
    codec_copy(&CARRIED_CODEC, arena, &plan->facts, &details->testbed);
    return testbed_run_judge(arena, params, &run, details, error);
}

#include "harness/measure/breakdown.h"

static void reset(void *state)
{
    operation_reset(((const struct breakdown *)state)->subject);
}

static bool run_traced(void *state, int64_t iterations, struct error *error)
{
    struct breakdown *const it = state;
    it->watch = (struct stopwatch){0};
    it->iterations = iterations;
    const struct phase_hook hook = stopwatch_hook(&it->watch);
    it->subject->trace(it->subject->state, &hook);
    phase_enter(&hook, 0, PHASE_COMPUTE);
    const bool good = it->subject->run(it->subject->state, iterations, error);
    phase_enter(&hook, 0, PHASE_COMPUTE);
    it->subject->trace(it->subject->state, NULL);
    return good;
}

struct operation breakdown_operation(struct breakdown *breakdown)
{
    return (struct operation){breakdown->subject->name, breakdown, .reset = reset,
                              .run = run_traced};
}

struct levels breakdown_measure(struct arena *arena, struct breakdown *breakdown,
                                int64_t iterations, struct team *team)
{
    if (breakdown->iterations == 0) {
        struct error error;
        reset(breakdown);
        team_barrier(team);
        if (!run_traced(breakdown, iterations, &error))
            team_abort(team, error.text);
    }
    struct stopwatch watch = breakdown->watch;

    double computed = 0;
    for (int level = 0; level < MAX_LEVELS; level++)
        computed += watch.totals[level][PHASE_COMPUTE];
    const bool is_busiest = computed >= team_max(team, computed);
    double of_busiest[MAX_LEVELS];
    for (int level = 0; level < MAX_LEVELS; level++)
        of_busiest[level] = is_busiest ? watch.totals[level][PHASE_COMPUTE] : 0;
    team_reduce(team, of_busiest, MAX_LEVELS, MPI_MAX);
    team_reduce(team, (double *)watch.totals, MAX_LEVELS * TOTAL_COUNT, MPI_SUM);
    const int levels = (int)team_max(team, watch.levels);
    const double runs = (double)breakdown->iterations;
    const double timed = runs * team_size(team);
    struct levels list = {0};
    for (int level = 0; level < levels; level++) {
        const double *const row = watch.totals[level];
        APPEND(arena, &list,
               (struct level_times){.level = level,
                                    .compute_seconds = row[PHASE_COMPUTE] / timed,
                                    .busiest_compute_seconds = of_busiest[level] / runs,
                                    .exchange_seconds = row[PHASE_EXCHANGE] / timed,
                                    .wait_seconds = row[PHASE_WAIT] / timed,
                                    .messages = (int64_t)(row[TOTAL_MESSAGES] / runs),
                                    .bytes = (int64_t)(row[TOTAL_BYTES] / runs)});
    }
    return list;
}

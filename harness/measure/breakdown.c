#include "harness/measure/breakdown.h"

#include "harness/measure/stopwatch.h"

json_t *breakdown_measure(const struct benchmark *benchmark, void *state,
                          const struct series *subject, struct team *team)
{
    struct stopwatch watch = {0};
    const struct phase_hook hook = stopwatch_hook(&watch);
    struct error error;
    operation_reset(subject->operation);
    benchmark->trace(state, &hook);
    team_barrier(team);
    phase_enter(&hook, 0, PHASE_COMPUTE);
    if (!subject->operation->run(subject->operation->state, subject->iterations, &error))
        team_abort(team, error.text);
    phase_enter(&hook, 0, PHASE_COMPUTE);
    benchmark->trace(state, NULL);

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
    const double runs = (double)subject->iterations;
    const double timed = runs * team_size(team);
    json_t *const list = json_array();
    for (int level = 0; level < levels; level++) {
        const double *const row = watch.totals[level];
        json_array_append_new(list, json_pack("{s:i, s:f, s:f, s:f, s:f, s:I, s:I}", "level", level,
                                              "compute_seconds", row[PHASE_COMPUTE] / timed,
                                              "busiest_compute_seconds", of_busiest[level] / runs,
                                              "exchange_seconds", row[PHASE_EXCHANGE] / timed,
                                              "wait_seconds", row[PHASE_WAIT] / timed, "messages",
                                              (json_int_t)(row[TOTAL_MESSAGES] / runs), "bytes",
                                              (json_int_t)(row[TOTAL_BYTES] / runs)));
    }
    return list;
}

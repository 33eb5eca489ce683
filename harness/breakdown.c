#include "harness/breakdown.h"

#include "common/clock.h"
#include "common/numbers.h"

enum { MESSAGES = PHASE_COUNT, BYTES, COLUMNS };

struct tally {
    double totals[MOST_LEVELS][COLUMNS];
    double *running;
    double since;
    int levels;
};

static void enter(void *owner, int level, enum phase phase)
{
    struct tally *const tally = owner;
    const double now = clock_seconds();
    *tally->running += now - tally->since;
    tally->running = &tally->totals[level][phase];
    tally->since = now;
    tally->levels = (int)larger(tally->levels, level + 1);
}

static void sent(void *owner, int level, int peer, int64_t bytes)
{
    struct tally *const tally = owner;
    (void)peer;
    tally->totals[level][MESSAGES]++;
    tally->totals[level][BYTES] += (double)bytes;
}

json_t *breakdown_measure(const struct benchmark *benchmark, void *state,
                          const struct series *subject, struct team *team)
{
    struct tally tally = {.running = &tally.totals[0][PHASE_COMPUTE]};
    const struct phase_hook hook = {enter, sent, &tally};
    struct error error;
    subject->operation->reset(subject->operation->state);
    benchmark->trace(state, &hook);
    team_barrier(team);
    tally.since = clock_seconds();
    if (!subject->operation->run(subject->operation->state, subject->iterations, &error))
        team_abort(team, error.text);
    enter(&tally, 0, PHASE_COMPUTE);
    benchmark->trace(state, NULL);

    team_reduce(team, (double *)tally.totals, MOST_LEVELS * COLUMNS, MPI_SUM);
    const int levels = (int)team_max(team, tally.levels);
    const double runs = (double)subject->iterations;
    const double timed = runs * team_size(team);
    json_t *const list = json_array();
    for (int level = 0; level < levels; level++) {
        const double *const row = tally.totals[level];
        json_array_append_new(list, json_pack("{s:i, s:f, s:f, s:f, s:I, s:I}", "level", level,
                                              "compute_seconds", row[PHASE_COMPUTE] / timed,
                                              "exchange_seconds", row[PHASE_EXCHANGE] / timed,
                                              "wait_seconds", row[PHASE_WAIT] / timed, "messages",
                                              (json_int_t)(row[MESSAGES] / runs), "bytes",
                                              (json_int_t)(row[BYTES] / runs)));
    }
    return list;
}

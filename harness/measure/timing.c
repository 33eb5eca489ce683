#include "harness/measure/timing.h"

#include "common/clock.h"
#include "common/memory.h"
#include "common/numbers.h"
#include "harness/network/platform.h"

#include <assert.h>
#include <math.h>
#include <stdlib.h>

#define MAX_ITERATIONS (INT64_C(1) << 40)

#define LEAST_GAIN 0.025 /* for which a sample is made longer */

enum { WARMING_ITERATIONS = 8, TRIAL_ROUNDS = 3, COUNTED_RUNS = 3 };

double series_operations(const struct series *series)
{
    return (double)(series->samples.iterations *
                    larger(series->operation->operations_per_iteration, 1));
}

/* Two readings of the clock. */
struct interval {
    double start, end;
};

static struct interval time_run(const struct operation *operation, int64_t iterations,
                                const struct team *team)
{
    struct error error;
    const double start = clock_seconds();
    const bool good = operation->run(operation->state, iterations, &error);
    const double end = clock_seconds();
    if (!good)
        team_abort(team, error.text);
    return (struct interval){start, end};
}

double timing_best_of(const struct operation *operation, int runs, const struct team *team)
{
    double best = INFINITY;
    for (int run = 0; run < runs; run++) {
        const struct interval interval = time_run(operation, 1, team);
        best = fmin(best, interval.end - interval.start);
    }
    return best;
}

static struct interval time_each_iteration(const struct series *series, const struct team *team)
{
    const struct operation *const operation = series->operation;
    const double operations = (double)larger(operation->operations_per_iteration, 1);
    struct interval whole = {.start = clock_seconds()};
    for (int64_t i = 0; i < series->samples.iterations; i++) {
        const struct interval one = time_run(operation, 1, team);
        if (series->is_calibrated)
            histogram_add(operation->times, (one.end - one.start) / operations);
        whole.end = one.end;
    }
    return whole;
}

/* Two barriers of the whole team frame the timed run. The members that make the load enter both at
 * once and without waiting, so the first ends when all load is on, and the second when all timed
 * members are done. */
static void make_load(const struct background_load *load, const struct group *all)
{
    MPI_Request barriers[2];
    load->burst(load->state, false);
    MPI_Ibarrier(all->comm, &barriers[0]);
    MPI_Ibarrier(all->comm, &barriers[1]);
    for (int done = 0; load->burst(load->state, done);) {
        MPI_Status statuses[2];
        MPI_Testall(2, barriers, &done, statuses);
    }
    group_wait(all, 2, barriers);
}

static void meet_load(const struct group *all)
{
    MPI_Request barrier;
    MPI_Ibarrier(all->comm, &barrier);
    group_wait(all, 1, &barrier);
}

static double time_once(struct series *series, struct team *team, struct counters *counters)
{
    const struct operation *const operation = series->operation;
    operation_reset(operation);
    team_barrier(team);
    const struct background_load *const load = operation->load;
    const bool is_timed = load == NULL || load->timed != NULL;
    if (!is_timed) {
        make_load(load, &team->group);
    } else if (load != NULL) {
        meet_load(&team->group);
        group_barrier(load->timed); /* they hear at different times from members that are busy */
    }
    if (counters != NULL)
        counters_start(counters, series->samples.seconds.count);
    struct interval interval = {INFINITY, -INFINITY}; /* which widens no span */
    if (is_timed)
        interval = operation->times != NULL ? time_each_iteration(series, team)
                                            : time_run(operation, series->samples.iterations, team);
    if (counters != NULL)
        counters_stop(counters);
    if (is_timed && load != NULL)
        meet_load(&team->group);
    series->counted = operation->counted_seconds != NULL
                          ? operation->counted_seconds(operation->state)
                          : fmax(0, interval.end - interval.start);
    const double seconds = team_span(team, interval.start, interval.end);
    if (counters != NULL)
        counters_credit(counters, series_operations(series), seconds);
    return seconds;
}

/* The times of one run: all of it, and the part that counts for one iteration. */
struct trial {
    double seconds, of_iteration;
};

static struct trial try_once(struct series *series, struct team *team)
{
    const double seconds = time_once(series, team, NULL);
    const double counted =
        series->operation->counted_seconds != NULL ? team_max(team, series->counted) : seconds;
    return (struct trial){seconds, counted / (double)series->samples.iterations};
}

/* One stall must not decide the length of every sample. */
static struct trial try_again(struct series *series, struct team *team, struct trial first)
{
    const struct trial second = try_once(series, team);
    return (struct trial){fmin(first.seconds, second.seconds),
                          fmin(first.of_iteration, second.of_iteration)};
}

static struct trial fill_target(struct series *series, struct team *team, double target_seconds)
{
    for (;;) {
        struct trial trial = try_once(series, team);
        if (trial.seconds > 0.7 * target_seconds)
            trial = try_again(series, team, trial);
        if (trial.seconds > 0.7 * target_seconds || series->samples.iterations >= MAX_ITERATIONS)
            return trial;
        series->samples.iterations = (int64_t)ceil((double)series->samples.iterations *
                                                   fmin(target_seconds / trial.seconds, 30));
    }
}

/* A sample starts with cold caches, empty pipelines and partners that sleep. So it is doubled for
 * as long as that makes an iteration faster, up to the length that the largest budget would give.
 * Several of the first iterations may be equally slow, so the first step goes past them. */
static struct trial outlast_start(struct series *series, struct team *team, struct trial kept)
{
    while (2 * kept.seconds <= LONGEST_SAMPLE_SECONDS &&
           series->samples.iterations < MAX_ITERATIONS) {
        const int64_t before = series->samples.iterations;
        const double fitting = (double)before * LONGEST_SAMPLE_SECONDS / kept.seconds;
        const double wanted = (1 - LEAST_GAIN) * kept.of_iteration;
        series->samples.iterations =
            (int64_t)fmin((double)larger(2 * before, WARMING_ITERATIONS), fitting);
        const struct trial longer = try_again(series, team, try_once(series, team));
        if (longer.of_iteration >= wanted) {
            series->samples.iterations = before;
            break;
        }
        kept = longer;
    }
    return kept;
}

static void fit_iterations(struct series *series, struct team *team, double target_seconds)
{
    if (team->simulated && team_size(team) > MAX_EXACT_SIMULATED_RANKS)
        return;
    if (series->operation->runs_once) { /* the budget then counts the resets too */
        const double start = clock_seconds();
        time_once(series, team, NULL);
        series->sample_seconds = team_max(team, clock_seconds() - start);
        return;
    }
    const struct trial filled = fill_target(series, team, target_seconds);
    const bool is_final =
        team->simulated || team->keeps_samples_short || series->operation->is_paired;
    series->sample_seconds = (is_final ? filled : outlast_start(series, team, filled)).seconds;
}

/* Candidates take turns, and each keeps its best time. One that is far behind drops out. Returns
 * the fastest. */
static int try_candidates(struct series *series, struct team *team, double target_seconds)
{
    const struct operation *const operation = series->operation;
    double *const seconds = allocate(operation->candidates, sizeof *seconds);
    operation->choose(operation->state, 0);
    fit_iterations(series, team, target_seconds / 4);
    int best = 0;
    for (int round = 0; round < (team->simulated ? 1 : TRIAL_ROUNDS); round++) {
        for (int i = 0; i < operation->candidates; i++) {
            if (round == TRIAL_ROUNDS - 1 && seconds[i] > 1.25 * seconds[best])
                continue;
            operation->choose(operation->state, i);
            double now = time_once(series, team, NULL);
            if (operation->counted_seconds != NULL)
                now = team_max(team, series->counted);
            if (operation->amount != NULL)
                now /= operation->amount(operation->state);
            seconds[i] = round == 0 ? now : fmin(seconds[i], now);
            best = seconds[i] < seconds[best] ? i : best;
        }
    }
    free(seconds);
    return best;
}

struct series series_calibrate(struct arena *arena, struct team *team,
                               const struct operation *operation, double target_seconds)
{
    struct series series = {.operation = operation, .arena = arena, .samples.iterations = 1};
    target_seconds = fmax(target_seconds, operation->min_sample_seconds);
    if (operation->candidates > 0) {
        const int best =
            operation->candidates > 1 ? try_candidates(&series, team, target_seconds) : 0;
        series.samples.choice = arena_text(arena, operation->choose(operation->state, best));
    }
    fit_iterations(&series, team, target_seconds);
    series.is_calibrated = true;
    return series;
}

/* Counters cannot be paused for a microsecond, so they get a run that has no untimed part. */
static void count_timed_part(const struct series *series, struct team *team,
                             struct counters *counters)
{
    struct operation timed_part = *series->operation;
    assert(timed_part.run_counted_part != NULL);
    timed_part.run = timed_part.run_counted_part;
    timed_part.counted_seconds = NULL;
    struct series alone = *series;
    alone.operation = &timed_part;
    time_once(&alone, team, counters);
}

void series_sample(struct series *series, struct team *team, struct counters *counters)
{
    const bool has_untimed_part = series->operation->counted_seconds != NULL;
    if (has_untimed_part && counters != NULL &&
        series->samples.seconds.count < (int64_t)COUNTED_RUNS * counters_turns(counters))
        count_timed_part(series, team, counters);
    double seconds = time_once(series, team, has_untimed_part ? NULL : counters);
    if (has_untimed_part)
        seconds = team_max(team, series->counted);
    APPEND(series->arena, &series->own_seconds, series->counted / series_operations(series));
    APPEND(series->arena, &series->samples.seconds, seconds / series_operations(series));
}

#include "harness/measure/timing.h"

#include "common/clock.h"
#include "common/memory.h"
#include "common/numbers.h"

#include <math.h>
#include <stdlib.h>

#define MAX_ITERATIONS (INT64_C(1) << 40)

enum { TRIAL_ROUNDS = 3 };

static double operations_in(const struct series *series)
{
    return (double)(series->iterations * larger(series->operation->operations_per_iteration, 1));
}

static double time_run(const struct operation *operation, int64_t iterations,
                       const struct team *team)
{
    struct error error;
    const double start = clock_seconds();
    const bool good = operation->run(operation->state, iterations, &error);
    const double seconds = clock_seconds() - start;
    if (!good)
        team_abort(team, error.text);
    return seconds;
}

double timing_best_of(const struct operation *operation, int runs, const struct team *team)
{
    double best = INFINITY;
    for (int run = 0; run < runs; run++)
        best = fmin(best, time_run(operation, 1, team));
    return best;
}

static double time_once(struct series *series, struct team *team, struct counters *counters)
{
    const struct operation *const operation = series->operation;
    operation_reset(operation);
    team_barrier(team);
    if (counters != NULL)
        counters_start(counters, (int64_t)json_array_size(series->samples));
    const double seconds = time_run(operation, series->iterations, team);
    if (counters != NULL)
        counters_stop(counters, operations_in(series));
    series->counted =
        operation->counted_seconds != NULL ? operation->counted_seconds(operation->state) : seconds;
    return team_max(team, seconds);
}

/* A long time is believed only when it comes twice: one stall must not cut every sample short. */
static void fit_iterations(struct series *series, struct team *team, double target_seconds)
{
    if (series->operation->runs_once) { /* the budget then counts the resets too */
        const double start = clock_seconds();
        time_once(series, team, NULL);
        series->sample_seconds = team_max(team, clock_seconds() - start);
        return;
    }
    for (;;) {
        double seconds = time_once(series, team, NULL);
        if (seconds > 0.7 * target_seconds)
            seconds = fmin(seconds, time_once(series, team, NULL));
        series->sample_seconds = seconds;
        if (seconds > 0.7 * target_seconds || series->iterations >= MAX_ITERATIONS)
            return;
        series->iterations =
            (int64_t)ceil((double)series->iterations * fmin(target_seconds / seconds, 30));
    }
}

/* Candidates take turns, and each keeps its best time. One that is far behind drops out. */
static void try_candidates(struct series *series, struct team *team, double target_seconds)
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
            const double now = time_once(series, team, NULL);
            seconds[i] = round == 0 ? now : fmin(seconds[i], now);
            best = seconds[i] < seconds[best] ? i : best;
        }
    }
    series->choice = operation->choose(operation->state, best);
    free(seconds);
}

struct series series_calibrate(struct team *team, const struct operation *operation,
                               double target_seconds)
{
    struct series series = {.operation = operation,
                            .iterations = 1,
                            .own_samples = json_array(),
                            .samples = json_array()};
    target_seconds = fmax(target_seconds, operation->min_sample_seconds);
    if (operation->candidates > 1)
        try_candidates(&series, team, target_seconds);
    else if (operation->candidates == 1)
        series.choice = operation->choose(operation->state, 0);
    fit_iterations(&series, team, target_seconds);
    return series;
}

void series_sample(struct series *series, struct team *team, struct counters *counters)
{
    double seconds = time_once(series, team, counters);
    if (series->operation->counted_seconds != NULL)
        seconds = team_max(team, series->counted);
    json_array_append_new(series->own_samples, json_real(series->counted / operations_in(series)));
    json_array_append_new(series->samples, json_real(seconds / operations_in(series)));
}

json_t *series_json(struct series *series)
{
    json_t *const samples = series->samples;
    series->samples = NULL;
    return json_pack("{s:I, s:s?, s:o}", "iterations", (json_int_t)series->iterations, "choice",
                     series->choice, "samples", samples);
}

void series_release(struct series *series)
{
    json_decref(series->own_samples);
    json_decref(series->samples);
}

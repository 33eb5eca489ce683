#include "harness/measure/sampling.h"

#include "common/numbers.h"
#include "harness/analysis/statistics.h"
#include "harness/measure/conditions.h"
#include "harness/network/platform.h"
#include "harness/network/testbed/testbed.h"

#include <math.h>
#ifdef SMPI_H
#include <xbt/config.h>
#endif

#define SHORTEST_SAMPLE_SECONDS 1e-3

enum { MIN_SAMPLES = 5, USUAL_SAMPLES = 10, MAX_SAMPLES = 2000 };

static bool verify(struct measurement *it, struct error *error)
{
    return it->benchmark->workload.verify(it->state, &it->findings, error);
}

struct simulator_settings {
    double precision; /* events that are closer than this are merged */
    int eager_bytes;  /* SimGrid searches a list of all eager sends whenever one ends */
};

/* Returns the settings before. */
static struct simulator_settings set_simulator(struct simulator_settings settings)
{
#ifdef SMPI_H
    const struct simulator_settings before = {sg_cfg_get_double("surf/precision"),
                                              sg_cfg_get_int("smpi/send-is-detached-thresh")};
    sg_cfg_set_double("surf/precision", settings.precision);
    sg_cfg_set_int("smpi/send-is-detached-thresh", settings.eager_bytes);
    return before;
#else
    return settings;
#endif
}

/* A check may send many times the messages of the operation, and their times do not matter. All
 * ranks share the settings, so only the first rank changes them. */
static bool verify_simulated(struct measurement *it, struct error *error)
{
    struct team *const team = it->context->team;
    if (team_size(team) <= MAX_EXACT_SIMULATED_RANKS)
        return verify(it, error);
    const bool is_first = team->group.rank == 0;
    const struct simulator_settings quick = {
        .precision = team_max(team, spread_of_list(it->subject.samples.seconds).median)};
    const struct simulator_settings usual = is_first ? set_simulator(quick) : quick;
    const bool good = verify(it, error);
    if (is_first)
        set_simulator(usual);
    return good;
}

/* A simulation is slow and has little noise, so one run gives both its sample and its breakdown. */
static bool take_simulated_sample(struct measurement *it, struct error *error)
{
    struct team *const team = it->context->team;
    it->operations.subject.runs_once = true;
    it->subject = series_calibrate(it->arena, team, &it->operations.subject, 0);
    const struct operation traced = breakdown_operation(&it->breakdown);
    it->subject.operation =
        it->operations.subject.trace != NULL ? &traced : &it->operations.subject;
    series_sample(&it->subject, team, NULL);
    it->subject.operation = &it->operations.subject;
    return verify_simulated(it, error);
}

/* Probes take turns with the subject, so that both meet the same machine. Without a subject, they
 * get as many turns as they would beside one. */
static bool take_samples(struct measurement *it, struct error *error)
{
    struct team *const team = it->context->team;
    const bool has_subject = it->operations.subject.run != NULL;
    const double budget = it->context->params->budget;
    const double target =
        fmax(SHORTEST_SAMPLE_SECONDS, fmin(budget / USUAL_SAMPLES, LONGEST_SAMPLE_SECONDS));
    double rounds = fmin(budget / target, MAX_SAMPLES);
    if (has_subject) {
        it->operations.subject.is_paired = it->context->baton != NULL;
        it->subject =
            series_calibrate(it->arena, team, &it->operations.subject,
                             fmax(target, testbed_sample_seconds(it->context->params->link_rate)));
        if (!verify(it, error))
            return false;
        rounds = fmax(counters_turns(it->counters),
                      fmin(budget / it->subject.sample_seconds, MAX_SAMPLES));
    }
    for (int i = 0; i < it->operations.probe_count; i++)
        it->probes[i] = series_calibrate(it->arena, team, &it->operations.probes[i], target / 2);
    it->baton = baton_take(has_subject ? it->context->baton : NULL, team);
    const struct sampling sampling = baton_agree(
        &it->baton, team,
        (struct sampling){larger(MIN_SAMPLES, (int64_t)rounds), it->subject.samples.iterations});
    it->subject.samples.iterations = sampling.iterations;
    for (int64_t round = 0; round < sampling.samples; round++) {
        for (int i = 0; i < it->operations.probe_count; i++)
            series_sample(&it->probes[i], team, NULL);
        if (!has_subject)
            continue;
        series_sample(&it->subject, team, it->counters);
        if (!verify(it, error))
            return false;
        baton_pass(&it->baton, team);
    }
    return true;
}

static void take_known_sample(struct measurement *it)
{
    const double longest = team_max(it->context->team, it->operations.known_seconds);
    if (longest == 0)
        return;
    it->subject.samples.iterations = 1;
    APPEND(it->arena, &it->subject.samples.seconds, longest);
    APPEND(it->arena, &it->subject.own_seconds, it->operations.known_seconds);
}

bool measurement_sample(struct measurement *it, struct record *record, struct error *error)
{
    const struct context *const context = it->context;
    struct team *const team = context->team;
    const bool has_subject = it->operations.subject.run != NULL;
    it->skips_probes = has_subject && context->skips_probes;
    if (it->skips_probes)
        it->operations.probe_count = 0;
    if (has_subject) {
        it->counters =
            counters_open(context->params->counters, context->threads, context->place_on_host == 0);
        counters_set_turns(it->counters, (int)team_max(team, counters_turns(it->counters)));
    } else {
        take_known_sample(it);
    }
    struct running_totals start = conditions_start(it->arena, context);
    const bool good = team->simulated ? !has_subject || take_simulated_sample(it, error)
                                      : take_samples(it, error);
    /* What happened while the other side had the cores is not this side's condition. */
    start.seconds += it->baton.waited_seconds;
    start.runqueue_seconds += it->baton.runqueue_seconds / context->threads;
    record->conditions = conditions_since(it->arena, &start, context, it->placement);
    record->took_turns = baton_is_shared(&it->baton);
    baton_unmap(it->baton.state);
    return good;
}

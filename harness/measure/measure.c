#include "harness/measure/measure.h"

#include "common/memory.h"
#include "common/numbers.h"
#include "common/quantity.h"
#include "common/text.h"
#include "harness/analysis/statistics.h"
#include "harness/machine/resource_limits.h"
#include "harness/measure/breakdown.h"
#include "harness/measure/conditions.h"
#include "harness/measure/link_check.h"
#include "harness/measure/stated_rates.h"
#include "harness/measure/timing.h"
#include "harness/network/platform.h"

#include <math.h>
#include <stdlib.h>
#include <sys/prctl.h>
#ifdef SMPI_H
#include <xbt/config.h>
#endif

#define LONGEST_SAMPLE_SECONDS 0.05 /* aimed at; one operation may take longer */
#define SHORTEST_SAMPLE_SECONDS 1e-3

enum { MIN_SAMPLES = 5, USUAL_SAMPLES = 10, MAX_SAMPLES = 2000 };

struct measurement {
    const struct benchmark *benchmark;
    const struct context *context;
    const struct placement *placement;
    void *state;
    struct operations operations;
    struct series subject;
    struct series probes[MAX_PROBES];
    struct breakdown breakdown;
    struct findings findings;
    struct counters *counters;
    struct work work;
};

static bool fits_in_memory(const struct measurement *it, struct error *error)
{
    struct team *const team = it->context->team;
    double *const of_host = allocate(team->host_count, sizeof *of_host);
    of_host[team->host_index] = it->benchmark->memory_bytes(it->context);
    team_reduce(team, of_host, team->host_count, MPI_SUM);
    const double needed = of_host[team->host_index];
    free(of_host);
    const struct resource_limits limits = resource_limits_read("");
    const bool fits =
        needed <= limits.memory_bytes ||
        FAIL(error, "it needs %.0f bytes (%s) of memory on %s, and %s has %s available", needed,
             format_bytes(needed).text, it->placement->host_name, limits.memory_source,
             format_bytes(limits.memory_bytes).text);
    return team_agree(team, fits, error);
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
        return it->benchmark->verify(it->state, &it->findings, error);
    const bool is_first = team->group.rank == 0;
    const struct simulator_settings quick = {
        .precision = team_max(team, spread_of_array(it->subject.samples).median)};
    const struct simulator_settings usual = is_first ? set_simulator(quick) : quick;
    const bool good = it->benchmark->verify(it->state, &it->findings, error);
    if (is_first)
        set_simulator(usual);
    return good;
}

/* A simulation is slow and has little noise, so one run gives both its sample and its breakdown. */
static bool take_simulated_sample(struct measurement *it, struct error *error)
{
    struct team *const team = it->context->team;
    it->operations.subject.runs_once = true;
    it->subject = series_calibrate(team, &it->operations.subject, 0);
    const struct operation traced = breakdown_operation(&it->breakdown);
    it->subject.operation = it->benchmark->trace != NULL ? &traced : &it->operations.subject;
    series_sample(&it->subject, team, NULL);
    it->subject.operation = &it->operations.subject;
    return verify_simulated(it, error);
}

/* Probes take turns with the subject, so that both meet the same machine. */
static bool take_samples(struct measurement *it, struct error *error)
{
    struct team *const team = it->context->team;
    const double budget = param_number(it->context->params, "budget");
    const double target =
        fmax(SHORTEST_SAMPLE_SECONDS, fmin(budget / USUAL_SAMPLES, LONGEST_SAMPLE_SECONDS));
    it->subject = series_calibrate(team, &it->operations.subject, target);
    if (!it->benchmark->verify(it->state, &it->findings, error))
        return false;
    for (int i = 0; i < it->operations.probe_count; i++)
        it->probes[i] = series_calibrate(team, &it->operations.probes[i], target / 2);
    const double min = fmax(MIN_SAMPLES, counters_turns(it->counters));
    const int rounds = (int)fmax(min, fmin(budget / it->subject.sample_seconds, MAX_SAMPLES));
    for (int round = 0; round < rounds; round++) {
        for (int i = 0; i < it->operations.probe_count; i++)
            series_sample(&it->probes[i], team, NULL);
        series_sample(&it->subject, team, it->counters);
        if (!it->benchmark->verify(it->state, &it->findings, error))
            return false;
    }
    return true;
}

static void record_counters(const struct measurement *it, json_t *record)
{
    struct team *const team = it->context->team;
    json_t *const values = json_object();
    json_t *const per_second = json_object();
    json_t *const domains = json_object();
    json_t *const reasons = json_object();
    for (int i = 0; i < counters_count(it->counters); i++) {
        struct counter_result result;
        struct error error;
        if (team_agree(team, counters_result(it->counters, i, &result, &error), &error)) {
            double sums[2] = {result.per_operation, result.per_second};
            team_reduce(team, sums, 2, MPI_SUM);
            json_object_set_new(values, result.name, json_real(sums[0]));
            json_object_set_new(per_second, result.name, json_real(sums[1]));
            json_object_set_new(domains, result.name, json_string(result.domain));
        } else if (!result.is_optional) {
            json_object_set_new(values, result.name, json_null());
            json_object_set_new(reasons, result.name, text_json(error.text));
        }
    }
    json_object_update_new(record, json_pack("{s:o, s:o, s:o, s:o}", "counters", values,
                                             "counters_per_second", per_second, "counter_domains",
                                             domains, "counter_reasons", reasons));
}

static const char *slowest_host(const struct measurement *it)
{
    struct team *const team = it->context->team;
    const double own = spread_of_array(it->subject.own_samples).median;
    const bool slowest = own >= team_max(team, own);
    return it->context->node_names[(int)team_max(team, slowest ? it->context->node : 0)].text;
}

static bool record_figures(struct measurement *it, json_t *record, struct error *error)
{
    if (it->benchmark->trace != NULL &&
        (it->benchmark->has_phases == NULL || it->benchmark->has_phases(it->state)))
        json_object_set_new(
            record, "breakdown",
            breakdown_measure(&it->breakdown, it->subject.iterations, it->context->team));
    struct timings timings = {.subject = spread_of_array(it->subject.samples).median,
                              .own = spread_of_array(it->subject.own_samples).median};
    json_t *const probes = json_object();
    for (int i = 0; i < it->operations.probe_count; i++) {
        timings.probes[i] = spread_of_array(it->probes[i].samples).median;
        json_object_set_new(probes, it->operations.probes[i].name, series_json(&it->probes[i]));
    }
    if (it->benchmark->schedule == NULL || !param_is_set(it->context->params, "network")) {
        it->work = it->benchmark->work(it->state, &timings);
    } else if (!link_check(it->benchmark, it->context, &it->subject, &it->work, &it->findings,
                           error)) {
        json_decref(probes);
        return false;
    }
    if (it->benchmark->describe != NULL)
        it->benchmark->describe(it->state, &timings, &it->findings);
    if (it->work.warning != NULL)
        texts_add_once(it->findings.warnings, "%s", it->work.warning);
    json_t *const figures =
        json_pack("{s:f, s:s, s:o, s:o, s:s, s:o}", "amount", it->work.amount, "unit",
                  it->work.unit, "peak", peak_json(&it->work), "probes", probes, "simd",
                  simd_name(it->context->simd), "slowest_host", text_json(slowest_host(it)));
    if (figures == NULL)
        team_abort(it->context->team, "the peak is not a finite number");
    if (it->benchmark->source != NULL) /* a user's code chooses its own vectors */
        json_object_set_new(figures, "simd", json_null());
    json_t *const samples = series_json(&it->subject);
    json_object_update(record, samples);
    json_object_update(record, figures);
    json_decref(samples);
    json_decref(figures);
    record_counters(it, record);
    return true;
}

/* Returns the status. */
static const char *measure(struct measurement *it, json_t *record, struct error *error)
{
    const struct context *const context = it->context;
    if (!fits_in_memory(it, error) ||
        !team_agree(context->team, it->benchmark->prepare(context, it->state, error), error))
        return "skipped";
    if (!it->benchmark->connect(it->state, &it->operations, error))
        team_abort(context->team, error->text);
    it->counters = counters_open(param_text(context->params, "counters"), context->threads,
                                 context->place_on_host == 0);
    counters_set_turns(it->counters, (int)team_max(context->team, counters_turns(it->counters)));
    struct conditions start = conditions_now(context);
    it->breakdown = (struct breakdown){
        .benchmark = it->benchmark, .state = it->state, .subject = &it->operations.subject};
    const bool sampled =
        context->team->simulated ? take_simulated_sample(it, error) : take_samples(it, error);
    json_object_set_new(record, "conditions", conditions_since(&start, context));
    const bool correct = sampled && record_figures(it, record, error);
    if (!correct)
        error_set(error, "the check failed: %s", error->text);
    counters_close(it->counters);
    if (!correct)
        return "failed";
    return stated_rates_convert(context->params, &it->work, record, error) ? "ok" : "skipped";
}

json_t *measure_case(const struct benchmark *benchmark, const struct context *context,
                     const struct placement *placement)
{
    struct measurement it = {
        .benchmark = benchmark,
        .context = context,
        .placement = placement,
        .state = allocate(1, (int64_t)benchmark->state_bytes),
        .findings = {json_object(), json_object(), json_copy(placement->warnings)},
    };
    json_t *const record =
        json_pack("{s:n, s:n, s:o, s:o, s:o}", "status", "reason", "checks", it.findings.checks,
                  "details", it.findings.details, "warnings", it.findings.warnings);
    struct error error;
    /* Set for the whole process, so that it also holds for the probes' buffers and MPI's own. */
    const int had_no_huge_pages = prctl(PR_GET_THP_DISABLE, 0, 0, 0, 0) == 1;
    if (!context->team->simulated) /* whose ranks are one process */
        prctl(PR_SET_THP_DISABLE, had_no_huge_pages || param_is(context->params, "pages", "normal"),
              0, 0, 0);
    json_object_set_new(record, "status", json_string(measure(&it, record, &error)));
    if (!entry_is(record, "status", "ok"))
        json_object_set_new(record, "reason", text_json(error.text));
    series_release(&it.subject);
    for (int i = 0; i < MAX_PROBES; i++)
        series_release(&it.probes[i]);
    benchmark->release(it.state);
    free(it.state);
    prctl(PR_SET_THP_DISABLE, had_no_huge_pages, 0, 0, 0);
    team_barrier(context->team); /* the next case's memory check must see this one's memory back */
    return record;
}

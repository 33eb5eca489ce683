#include "harness/measure/measure.h"

#include "common/memory.h"
#include "harness/analysis/statistics.h"
#include "harness/measure/memory_check.h"
#include "harness/measure/sampling.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static struct event_counts sum_counters(const struct measurement *it)
{
    struct team *const team = it->context->team;
    struct event_counts counts = {0};
    for (int i = 0; it->counters != NULL && i < counters_count(it->counters); i++) {
        struct counter_result result;
        struct error error;
        const bool counted =
            team_agree(team, counters_result(it->counters, i, &result, &error), &error);
        const char *const name = arena_text(it->arena, result.name);
        if (counted) {
            double sums[2] = {result.per_operation, result.per_second};
            team_reduce(team, sums, 2, MPI_SUM);
            APPEND(it->arena, &counts,
                   (struct event_count){name, sums[0], sums[1], .domain = result.domain});
        } else if (!result.is_optional) {
            APPEND(
                it->arena, &counts,
                (struct event_count){name, NAN, NAN, .reason = arena_text(it->arena, error.text)});
        }
    }
    return counts;
}

static const char *slowest_host(const struct context *context, double own_seconds)
{
    const bool slowest = own_seconds >= team_max(context->team, own_seconds);
    return context->node_names[(int)team_max(context->team, slowest ? context->node : 0)].text;
}

static bool convert_rate(const char *key, struct stated_rate rate, const struct work *work,
                         double *converted, struct error *error)
{
    if (rate.unit == NULL || *rate.unit == '\0' || strcmp(rate.unit, work->unit) == 0)
        return true;
    const double count = strcmp(rate.unit, "B/s") == 0      ? work->min_bytes
                         : strcmp(rate.unit, "flop/s") == 0 ? work->min_flops
                                                            : 0;
    if (count <= 0)
        return FAIL(error, "%s is in %s, which this case does not count: give it in %s", key,
                    rate.unit, work->unit);
    *converted = rate.value * work->amount / count;
    return true;
}

void record_set_work(struct arena *arena, struct record *record, const struct params *params,
                     const struct work *work)
{
    record->amount = work->amount;
    record->unit = arena_text(arena, work->unit);
    record->peak = work_peak(arena, work);
    struct error error;
    const bool good =
        convert_rate("stated_peak", params->stated_peak, work, &record->stated_peak, &error) &&
        convert_rate("min_rate", params->min_rate, work, &record->min_rate, &error);
    record->status = good ? STATUS_OK : STATUS_SKIPPED;
    record->reason = good ? NULL : arena_text(arena, error.text);
}

static bool record_figures(struct measurement *it, struct record *record, struct error *error)
{
    const struct context *const context = it->context;
    const struct operation *const subject = &it->operations.subject;
    if (subject->trace != NULL &&
        (subject->marks_phases == NULL || team_max(context->team, *subject->marks_phases) > 0))
        record->breakdown = breakdown_measure(it->arena, &it->breakdown,
                                              it->subject.samples.iterations, context->team);
    memory_check_domains(it);
    record->samples = it->subject.samples;
    struct timings timings = {.subject = spread_of_list(record->samples.seconds).median,
                              .own = spread_of_list(it->subject.own_seconds).median};
    for (int i = 0; it->skips_probes && i < MAX_PROBES; i++)
        timings.probes[i] = timings.own_probes[i] =
            timings.subject; /* for a peak that is dropped below */
    /* A simulation times no probes. */
    for (int i = 0; !context->team->simulated && i < it->operations.probe_count; i++) {
        timings.probes[i] = spread_of_list(it->probes[i].samples.seconds).median;
        timings.own_probes[i] = spread_of_list(it->probes[i].own_seconds).median;
        it->probes[i].samples.name = arena_text(it->arena, it->operations.probes[i].name);
        APPEND(it->arena, &record->probes, it->probes[i].samples);
    }
    const bool links_bind = it->benchmark->schedule != NULL && context->params->network != NULL;
    struct work of_links;
    if (links_bind &&
        !link_check(it->benchmark, context, &it->subject, &of_links, &it->findings, error))
        return false;
    const struct warnings warnings = it->findings.warnings;
    struct work work = it->benchmark->workload.work(it->state, &timings, &it->findings);
    record->skipped_probes = it->skips_probes;
    if (it->skips_probes) {
        work.min_seconds = 0;
        it->findings.warnings = warnings;
        it->findings.details = (struct details){0};
        json_object_clear(it->findings.own_details);
    }
    record_set_work(it->arena, record, context->params, links_bind ? &of_links : &work);
    if (!isfinite(record->amount) || (record->peak != NULL && !isfinite(record->peak->value)))
        team_abort(context->team, "the peak is not a finite number");
    if (it->benchmark->source == NULL) /* a user's code chooses its own vectors */
        record->simd = simd_name(context->simd);
    record->slowest_host = slowest_host(context, timings.own);
    record->counters = sum_counters(it);
    if (context->team->testbed != NULL &&
        !links_set_the_time(context, &it->subject, links_bind ? &of_links : &work, error))
        it->findings.refusal = arena_text(it->arena, error->text);
    if (it->findings.refusal != NULL) {
        *record = (struct record){.status = STATUS_SKIPPED, .reason = it->findings.refusal};
        it->findings.profile = NULL;
    }
    return true;
}

static struct record measure(struct measurement *it)
{
    const struct workload *const workload = &it->benchmark->workload;
    struct team *const team = it->context->team;
    struct error error;
    if (!memory_check_fit(it, &error) ||
        !team_agree(team, workload->prepare(it->context, it->state, &error), &error))
        return (struct record){.status = STATUS_SKIPPED,
                               .reason = arena_text(it->arena, error.text)};
    if (!workload->connect(it->state, &it->operations, &error))
        team_abort(team, error.text);
    if (it->operations.survey != NULL)
        it->operations.survey(it->state, &it->findings);
    struct record record = {.status = STATUS_FAILED};
    if (!measurement_sample(it, &record, &error) || !record_figures(it, &record, &error))
        record.reason = arena_format(it->arena, "the check failed: %s", error.text);
    if (it->counters != NULL)
        counters_close(it->counters);
    return record;
}

struct record measure_case(struct arena *arena, const struct benchmark *benchmark,
                           const struct context *context, const struct placement *placement)
{
    struct measurement it = {
        .arena = arena,
        .benchmark = benchmark,
        .context = context,
        .placement = placement,
        .state = arena_allocate(arena, 1, (int64_t)benchmark->workload.state_bytes),
        .breakdown.subject = &it.operations.subject,
        .findings = {.arena = arena, .own_details = json_object()},
    };
    warnings_extend(arena, &it.findings.warnings, placement->warnings);
    struct record record = measure(&it);
    record.checks = it.findings.checks;
    record.details = it.findings.details;
    record.details.own = carry(arena, it.findings.own_details);
    record.warnings = it.findings.warnings;
    record.profile = it.findings.profile;
    record.no_profile = it.findings.no_profile;
    record.peak_memory_bytes = it.findings.peak_memory_bytes;
    record.runtime_memory_bytes = it.findings.runtime_memory_bytes;
    if (benchmark->workload.release != NULL)
        benchmark->workload.release(it.state);
    return record;
}

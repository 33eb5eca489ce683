/* For services that track benchmarks over commits. They have no place for a case without figures.
 * Their formats are only ever written, so each is built as JSON where it is printed. */
#include "harness/output/export/export.h"

#include "common/quantity.h"
#include "common/status.h"

#include <math.h>
#include <string.h>

static bool has_figures(const struct entry *entry)
{
    if (!entry_is_ok(entry))
        complain(0, "left out, as %s: %s", STATUS_NAMES[entry->status], entry->spec.label);
    if (entry->unstable)
        complain(0, "unstable, as its launches differ by more than a quarter: %s",
                 entry->spec.label);
    return entry_is_ok(entry);
}

/* Releases the array or object. */
static bool print_cases(json_t *cases, struct error *error)
{
    const bool any = json_array_size(cases) + json_object_size(cases) > 0;
    json_dumpf(cases, stdout, JSON_INDENT(1) | JSON_REAL_PRECISION(12));
    putchar('\n');
    json_decref(cases);
    return any || FAIL(error, "the run has no measured case");
}

static json_t *metric(double value, double low, double high)
{
    return json_pack("{s:f, s:f, s:f}", "value", value, "lower_value", low, "upper_value", high);
}

static bool has_value(const struct entry *entry, const struct entry_metric *own)
{
    if (own->reason != NULL)
        complain(0, "left out, as missing: the metric %s of %s", own->name, entry->spec.label);
    return own->reason == NULL;
}

/* A metric's measure is a slug, with no _, and never one of those that every case has. */
static void add_measures(struct arena *arena, json_t *measures, const struct entry *entry)
{
    FOR_EACH (const struct entry_metric, own, entry->metrics) {
        char *const slug = arena_format(arena, "metric-%s", own->name);
        for (char *gap = strchr(slug, '_'); gap != NULL; gap = strchr(gap, '_'))
            *gap = '-';
        if (has_value(entry, own))
            json_object_set_new(measures, slug,
                                metric(own->spread.median, own->spread.low, own->spread.high));
    }
}

/* Bencher's own measures are nanoseconds and operations a second. */
bool export_bencher(const struct export *export, struct error *error)
{
    json_t *const cases = json_object();
    FOR_EACH_POINTER (const struct entry, entry, export->summary->entries) {
        if (!has_figures(entry))
            continue;
        const struct spread time = entry->seconds;
        const struct spread percent = entry->percent;
        json_object_set_new(
            cases, entry->spec.id,
            json_pack("{s:o, s:o, s:o*}", "latency",
                      metric(1e9 * time.median, 1e9 * time.low, 1e9 * time.high), "throughput",
                      metric(1 / time.median, 1 / time.high, 1 / time.low), "percent-of-peak",
                      entry->peak != NULL ? metric(percent.median, percent.low, percent.high)
                                          : NULL));
        add_measures(export->arena, json_object_get(cases, entry->spec.id), entry);
    }
    return print_cases(cases, error);
}

static json_t *remarks_of(const struct entry *entry)
{
    const char *const mark = entry->unstable ? ", unstable" : "";
    if (entry->peak == NULL)
        return json_sprintf("%s%s", BASIS_NAMES[entry->basis], mark);
    return json_sprintf("%s of peak (%s), %s%s", format_percent(entry->percent.median, 1).text,
                        LIMIT_NAMES[entry->peak->limit], BASIS_NAMES[entry->basis], mark);
}

/* The tool takes every rise for a regression, so it gets only metrics of which less is better. */
static void add_lower_metrics(json_t *cases, const struct entry *entry)
{
    FOR_EACH (const struct entry_metric, own, entry->metrics) {
        const struct spread it = own->spread;
        if (own->better != BETTER_LOWER)
            complain(0, "left out, as less of it is not better: the metric %s of %s", own->name,
                     entry->spec.label);
        else if (has_value(entry, own))
            json_array_append_new(
                cases,
                json_pack("{s:o, s:s, s:f, s:o}", "name",
                          json_sprintf("%s: %s", entry->spec.id, own->name), "unit",
                          own->unit != NULL ? own->unit : own->name, "value", it.median, "range",
                          json_sprintf("± %.4g", fmax(it.high - it.median, it.median - it.low))));
    }
}

/* For github-action-benchmark's tool customSmallerIsBetter. */
bool export_github(const struct export *export, struct error *error)
{
    json_t *const cases = json_array();
    FOR_EACH_POINTER (const struct entry, entry, export->summary->entries) {
        if (!has_figures(entry))
            continue;
        const struct spread time = entry->seconds;
        const double width = fmax(time.high - time.median, time.median - time.low);
        json_array_append_new(cases, json_pack("{s:s, s:s, s:f, s:o, s:o}", "name", entry->spec.id,
                                               "unit", "ns", "value", 1e9 * time.median, "range",
                                               json_sprintf("± %.4g", 1e9 * width), "extra",
                                               remarks_of(entry)));
        add_lower_metrics(cases, entry);
    }
    return print_cases(cases, error);
}

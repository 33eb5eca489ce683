#include "harness/records/aggregate.h"

#include "common/entry.h"
#include "common/numbers.h"
#include "common/text.h"
#include "harness/analysis/statistics.h"
#include "harness/api/benchmark.h"
#include "harness/cases/backend.h"
#include "harness/records/counter_ratios.h"
#include "harness/records/faults.h"
#include "harness/records/floors.h"
#include "harness/records/stability.h"
#include "harness/records/time_split.h"

#include <math.h>

static json_t *values_over(const json_t *records, const char *path)
{
    json_t *const values = json_array();
    for (size_t i = 0; i < json_array_size(records); i++)
        json_array_append(values, entry_get(json_array_get(records, i), path));
    return values;
}

static struct spread spread_over(const json_t *records, const char *path)
{
    json_t *const values = values_over(records, path);
    const struct spread spread = spread_of_array(values);
    json_decref(values);
    return spread;
}

/* What cannot be averaged is taken from the launch nearest to the median. */
static const json_t *typical_launch(const json_t *records, double seconds)
{
    const json_t *typical = json_array_get(records, 0);
    for (size_t i = 1; i < json_array_size(records); i++) {
        const json_t *const record = json_array_get(records, i);
        if (fabs(entry_number(record, "seconds") - seconds) <
            fabs(entry_number(typical, "seconds") - seconds))
            typical = record;
    }
    return typical;
}

/* Every check is a figure for which more is worse. */
static void keep_worst_checks(json_t *worst, json_t *checks)
{
    const char *name = NULL;
    json_t *value = NULL;
    json_object_foreach (checks, name, value) {
        const json_t *const before = json_object_get(worst, name);
        if (before == NULL || json_number_value(value) > json_number_value(before))
            json_object_set(worst, name, value);
    }
}

static json_t *median_counters(const json_t *records, const char *member)
{
    json_t *const counters = json_object();
    const char *name = NULL;
    const json_t *unused = NULL;
    json_object_foreach (entry_get(json_array_get(records, 0), member), name, unused) {
        json_t *const values = json_array();
        bool whole = true;
        for (size_t i = 0; i < json_array_size(records); i++) {
            json_t *const value =
                json_object_get(entry_get(json_array_get(records, i), member), name);
            whole &= json_is_number(value);
            json_array_append(values, value);
        }
        json_object_set_new(counters, name,
                            whole ? json_real(spread_of_array(values).median) : json_null());
        json_decref(values);
    }
    return counters;
}

/* Gives each record its own `rate` and `percent`, since each launch has its own peak. */
static void add_rates(const json_t *entry, const json_t *records)
{
    size_t index = 0;
    json_t *record = NULL;
    json_array_foreach (records, index, record) {
        const double rate = entry_number(record, "amount") / entry_number(record, "seconds");
        const double stated = stated_rate(entry, record, "stated_peak");
        json_object_set_new(record, "rate", json_real(rate));
        const double peak = stated > 0 ? stated : entry_number(record, "peak.value");
        if (peak > 0)
            json_object_set_new(record, "percent", json_real(100 * rate / peak));
    }
}

static json_t *seconds_json(struct spread seconds)
{
    return json_pack("{s:f, s:f, s:f, s:s}", "median", seconds.median, "low", seconds.low, "high",
                     seconds.high, "interval", seconds.is_interval ? "95%" : "range");
}

static json_t *rate_json(const json_t *records, const json_t *typical, double seconds)
{
    const struct spread rates = spread_over(records, "rate");
    return json_pack("{s:f, s:s, s:f, s:f}", "value", entry_number(typical, "amount") / seconds,
                     "unit", entry_text(typical, "unit"), "low", rates.low, "high", rates.high);
}

/* A peak that was stated as a bandwidth or a flop rate and then converted has that limit. */
static json_t *summary_peak_json(const json_t *entry, const json_t *records, const json_t *typical)
{
    const double stated = stated_rate(entry, typical, "stated_peak");
    const char *limit =
        entry_is_set(typical, "peak") ? entry_text(typical, "peak.limit") : "stated";
    if (entry_is_set(typical, "stated_peak"))
        limit = entry_is(entry, "params.stated_peak" UNIT_SUFFIX, "flop/s") ? "flops" : "memory";
    const struct spread peak =
        stated > 0 ? (struct spread){.median = stated, .low = stated, .high = stated}
                   : spread_over(records, "peak.value");
    return json_pack("{s:f, s:f, s:f, s:s, s:s}", "value", peak.median, "low", peak.low, "high",
                     peak.high, "limit", limit, "source",
                     stated > 0 ? "stated" : entry_text(typical, "peak.source"));
}

/* A user's code without declared work has none, and neither has an imported case. */
static void add_peak(json_t *entry, const json_t *records, const json_t *typical)
{
    const struct spread percent = spread_over(records, "percent");
    json_object_set_new(entry, "peak", summary_peak_json(entry, records, typical));
    json_object_set_new(entry, "percent_of_peak", json_real(percent.median));
    json_object_set_new(entry, "percent_spread",
                        json_pack("{s:f, s:f}", "low", percent.low, "high", percent.high));
}

static void add_counters(json_t *entry, const json_t *records, const json_t *typical)
{
    json_t *const counters = median_counters(records, "counters");
    json_t *const per_second = median_counters(records, "counters_per_second");
    json_object_set_new(entry, "counters", counters);
    json_object_set_new(entry, "derived",
                        counter_ratios(counters, per_second, entry_get(typical, "counter_domains"),
                                       entry_number(entry, "seconds.median")));
    json_decref(per_second);
}

static void add_figures(json_t *entry, const json_t *records)
{
    static const char *const OF_TYPICAL_LAUNCH[] = {"basis",        "choice",          "simd",
                                                    "slowest_host", "counter_domains", "breakdown",
                                                    "details",      "conditions"};
    add_rates(entry, records);
    const struct spread seconds = spread_over(records, "seconds");
    const json_t *const typical = typical_launch(records, seconds.median);
    json_object_set_new(entry, "seconds", seconds_json(seconds));
    json_object_set_new(entry, "rate", rate_json(records, typical, seconds.median));
    if (entry_is_set(typical, "percent"))
        add_peak(entry, records, typical);
    json_object_set_new(entry, "launch_seconds", values_over(records, "seconds"));
    json_object_set_new(entry, "launch_percents", values_over(records, "percent"));
    add_counters(entry, records, typical);
    for (size_t i = 0; i < COUNT_OF(OF_TYPICAL_LAUNCH); i++)
        json_object_set(entry, OF_TYPICAL_LAUNCH[i], entry_get(typical, OF_TYPICAL_LAUNCH[i]));
    json_object_set_new(entry, "unstable", json_boolean(entry_is_unstable(entry)));
    json_object_set_new(entry, "time_split", time_split_of(entry));
}

static void add_warnings(json_t *entry)
{
    json_t *const warnings = entry_get(entry, "warnings");
    const long long launches = entry_integer(entry, "launches");
    const long long asked = entry_integer(entry, "params.launches");
    if (entry_number(entry, "percent_of_peak") >= 100.05) /* what prints as more than 100.0 */
        texts_add_once(
            warnings,
            "over 100%% of the peak: the peak is too low for this case, or the machine is noisy");
    if (launches < asked)
        texts_add_once(warnings, "the run is incomplete: %lld of %lld launches", launches, asked);
}

static json_t *blank_entry(const json_t *item, size_t launches)
{
    static const char *const NULLS[] = {"seconds", "rate", "peak", "percent_of_peak",
                                        "percent_spread"};
    static const char *const OBJECTS[] = {"checks", "counters", "counter_reasons", "derived"};
    json_t *const entry = json_copy((json_t *)item);
    json_object_update_new(entry, json_pack("{s:s, s:s, s:s, s:I, s:[], s:[]}", "status", "skipped",
                                            "reason", "not run: the run is incomplete", "basis",
                                            backend_basis(entry_get(item, "params")), "launches",
                                            (json_int_t)launches, "warnings", "missed_floors"));
    for (size_t i = 0; i < COUNT_OF(NULLS); i++)
        json_object_set_new(entry, NULLS[i], json_null());
    for (size_t i = 0; i < COUNT_OF(OBJECTS); i++)
        json_object_set_new(entry, OBJECTS[i], json_object());
    return entry;
}

/* These count from every launch, whether or not it succeeded. */
static void add_findings(json_t *entry, const json_t *record)
{
    const json_t *const warnings = entry_get(record, "warnings");
    for (size_t i = 0; i < json_array_size(warnings); i++) {
        if (json_is_string(json_array_get(warnings, i)))
            texts_add_once(entry_get(entry, "warnings"), "%s",
                           json_string_value(json_array_get(warnings, i)));
    }
    json_object_set(entry, "must_repeat", entry_get(record, "must_repeat"));
    keep_worst_checks(entry_get(entry, "checks"), entry_get(record, "checks"));
    json_object_update(entry_get(entry, "counter_reasons"), entry_get(record, "counter_reasons"));
}

json_t *aggregate_case(const json_t *item, const json_t *records)
{
    json_t *const entry = blank_entry(item, json_array_size(records));
    const json_t *verdict = NULL; /* the first launch that did not succeed, or else the last */
    size_t index = 0;
    const json_t *record = NULL;
    json_array_foreach (records, index, record) {
        if (verdict == NULL || entry_is_ok(verdict))
            verdict = record;
        add_findings(entry, record);
    }
    if (verdict == NULL)
        return entry;
    json_object_set(entry, "status", entry_get(verdict, "status"));
    json_object_set(entry, "reason", entry_get(verdict, "reason"));
    json_object_set(entry, "basis", entry_get(verdict, "basis"));
    if (entry_is_ok(entry)) {
        add_figures(entry, records);
        add_warnings(entry);
    }
    floors_check(entry, verdict);
    if (entry_is_ok(entry))
        faults_settle(entry, records);
    return entry;
}

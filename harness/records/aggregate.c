#include "harness/records/aggregate.h"

#include "common/entry.h"
#include "common/numbers.h"
#include "common/quantity.h"
#include "harness/analysis/statistics.h"
#include "harness/api/benchmark.h"
#include "harness/cases/backend.h"
#include "harness/records/counter_ratios.h"
#include "harness/records/faults.h"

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

static void check_floors(json_t *entry)
{
    const json_t *const params = entry_get(entry, "params");
    json_t *const missed = entry_get(entry, "missed_floors");
    const char *const unit = entry_text(entry, "rate.unit");
    const double percent = entry_number(entry, "percent_of_peak");
    const double rate = entry_number(entry, "rate.value");
    const double seconds = entry_number(entry, "seconds.median");
    if (percent < entry_number(params, "min_percent"))
        texts_add_once(missed, "%.4g%% of peak is below min_percent=%g", percent,
                       entry_number(params, "min_percent"));
    if (rate < entry_number(params, "min_rate"))
        texts_add_once(missed, "%s is below min_rate=%s", format_rate(rate, unit).text,
                       format_rate(entry_number(params, "min_rate"), unit).text);
    if (entry_is_set(params, "max_seconds") && seconds > entry_number(params, "max_seconds"))
        texts_add_once(missed, "%s is above max_seconds=%s", format_seconds(seconds).text,
                       format_seconds(entry_number(params, "max_seconds")).text);
}

static void add_figures(json_t *entry, const json_t *records)
{
    const double stated = entry_number(entry, "params.stated_peak");
    size_t index = 0;
    json_t *record = NULL;
    json_array_foreach (records, index, record) {
        const double rate = entry_number(record, "amount") / entry_number(record, "seconds");
        const double peak = stated > 0 ? stated : entry_number(record, "peak.value");
        json_object_set_new(record, "rate", json_real(rate));
        json_object_set_new(record, "percent", json_real(100 * rate / peak));
    }
    const struct spread seconds = spread_over(records, "seconds");
    const struct spread percent = spread_over(records, "percent");
    const struct spread rates = spread_over(records, "rate");
    const json_t *const typical = typical_launch(records, seconds.median);
    json_t *const figures =
        json_pack("{s:{s:f, s:f, s:f, s:s}, s:{s:f, s:s, s:f, s:f}, s:{s:f, s:s, s:s}, s:f, "
                  "s:{s:f, s:f}, s:o}",
                  "seconds", "median", seconds.median, "low", seconds.low, "high", seconds.high,
                  "interval", seconds.is_interval ? "95%" : "range", "rate", "value",
                  entry_number(typical, "amount") / seconds.median, "unit",
                  entry_text(typical, "unit"), "low", rates.low, "high", rates.high, "peak",
                  "value", stated > 0 ? stated : spread_over(records, "peak.value").median, "limit",
                  entry_text(typical, "peak.limit"), "source",
                  stated > 0 ? "stated" : entry_text(typical, "peak.source"), "percent_of_peak",
                  percent.median, "percent_spread", "low", percent.low, "high", percent.high,
                  "counters", median_counters(records, "counters"));
    json_object_update(entry, figures);
    json_decref(figures);
    json_object_set_new(entry, "launch_seconds", values_over(records, "seconds"));
    json_object_set_new(entry, "launch_percents", values_over(records, "percent"));
    json_t *const per_second = median_counters(records, "counters_per_second");
    json_object_set_new(entry, "derived",
                        counter_ratios(entry_get(entry, "counters"), per_second,
                                       entry_get(typical, "counter_domains"), seconds.median));
    json_decref(per_second);
    static const char *const copied[] = {"basis",           "choice",    "simd",   "slowest_host",
                                         "counter_domains", "breakdown", "details"};
    for (size_t i = 0; i < COUNT_OF(copied); i++)
        json_object_set(entry, copied[i], entry_get(typical, copied[i]));

    json_t *const warnings = entry_get(entry, "warnings");
    const int64_t asked = entry_integer(entry_get(entry, "params"), "launches");
    if (percent.median >= 100.05) /* what prints as more than 100.0 */
        texts_add_once(
            warnings,
            "over 100%% of the peak: the peak is too low for this case, or the machine is noisy");
    if ((int64_t)json_array_size(records) < asked)
        texts_add_once(warnings, "the run is incomplete: %zu of %lld launches",
                       json_array_size(records), (long long)asked);
    check_floors(entry);
    faults_settle(entry, records);
}

json_t *aggregate_case(const json_t *item, const json_t *records)
{
    json_t *const entry = json_copy((json_t *)item);
    json_t *const blank = json_pack(
        "{s:s, s:s, s:s, s:I, s:[], s:[], s:n, s:n, s:n, s:n, s:n, s:{}, s:{}, s:{}, s:{}}",
        "status", "skipped", "reason", "not run: the run is incomplete", "basis",
        backend_basis(entry_get(item, "params")), "launches", (json_int_t)json_array_size(records),
        "warnings", "missed_floors", "seconds", "rate", "peak", "percent_of_peak", "percent_spread",
        "checks", "counters", "counter_reasons", "derived");
    json_object_update(entry, blank);
    json_decref(blank);
    const json_t *verdict = NULL;
    size_t index = 0;
    const json_t *record = NULL;
    json_array_foreach (records, index, record) {
        if (verdict == NULL || entry_is_ok(verdict))
            verdict = record;
        const json_t *const warnings = entry_get(record, "warnings");
        for (size_t i = 0; i < json_array_size(warnings); i++) {
            if (json_is_string(json_array_get(warnings, i)))
                texts_add_once(entry_get(entry, "warnings"), "%s",
                               json_string_value(json_array_get(warnings, i)));
        }
        keep_worst_checks(entry_get(entry, "checks"), entry_get(record, "checks"));
        json_object_update(entry_get(entry, "counter_reasons"),
                           entry_get(record, "counter_reasons"));
    }
    if (verdict == NULL)
        return entry;
    json_object_set(entry, "status", entry_get(verdict, "status"));
    json_object_set(entry, "reason", entry_get(verdict, "reason"));
    if (entry_is_ok(verdict))
        add_figures(entry, records);
    return entry;
}

/* For services that track benchmarks over commits. They have no place for a case without figures.
 */
#include "common/files.h"
#include "common/status.h"
#include "harness/output/export/export.h"
#include "harness/records/stability.h"

#include <math.h>

static json_t *metric(double value, double low, double high)
{
    return json_pack("{s:f, s:f, s:f}", "value", value, "lower_value", low, "upper_value", high);
}

static bool has_figures(const json_t *entry)
{
    if (!entry_is_ok(entry))
        complain(0, "left out, as %s: %s", entry_text(entry, "status"), entry_text(entry, "label"));
    if (entry_is_unstable(entry))
        complain(0, "unstable, as its launches differ by more than a quarter: %s",
                 entry_text(entry, "label"));
    return entry_is_ok(entry);
}

/* Bencher's own measures are nanoseconds and operations a second. */
bool export_bencher(const struct export *export, struct error *error)
{
    json_t *const benchmarks = json_object();
    size_t index = 0;
    const json_t *entry = NULL;
    json_array_foreach (export->summary->cases, index, entry) {
        if (!has_figures(entry))
            continue;
        const double median = entry_number(entry, "seconds.median");
        const double low = entry_number(entry, "seconds.low");
        const double high = entry_number(entry, "seconds.high");
        json_object_set_new(benchmarks, entry_text(entry, "id"),
                            json_pack("{s:o, s:o, s:o*}", "latency",
                                      metric(1e9 * median, 1e9 * low, 1e9 * high), "throughput",
                                      metric(1 / median, 1 / high, 1 / low), "percent-of-peak",
                                      !entry_is_set(entry, "percent_of_peak")
                                          ? NULL
                                          : metric(entry_number(entry, "percent_of_peak"),
                                                   entry_number(entry, "percent_spread.low"),
                                                   entry_number(entry, "percent_spread.high"))));
    }
    const bool any = json_object_size(benchmarks) > 0;
    json_print_new(benchmarks);
    return any || FAIL(error, "the run has no measured case");
}

static json_t *remarks_of(const json_t *entry)
{
    const char *const mark = entry_is_unstable(entry) ? ", unstable" : "";
    if (!entry_is_set(entry, "percent_of_peak"))
        return json_sprintf("%s%s", entry_text(entry, "basis"), mark);
    return json_sprintf("%.1f%% of peak (%s), %s%s", entry_number(entry, "percent_of_peak"),
                        entry_text(entry, "peak.limit"), entry_text(entry, "basis"), mark);
}

/* For github-action-benchmark's tool customSmallerIsBetter. */
bool export_github(const struct export *export, struct error *error)
{
    json_t *const list = json_array();
    size_t index = 0;
    const json_t *entry = NULL;
    json_array_foreach (export->summary->cases, index, entry) {
        if (!has_figures(entry))
            continue;
        const double median = entry_number(entry, "seconds.median");
        const double width = fmax(entry_number(entry, "seconds.high") - median,
                                  median - entry_number(entry, "seconds.low"));
        json_array_append_new(
            list, json_pack("{s:s, s:s, s:f, s:o, s:o}", "name", entry_text(entry, "id"), "unit",
                            "ns", "value", 1e9 * median, "range",
                            json_sprintf("± %.4g", 1e9 * width), "extra", remarks_of(entry)));
    }
    const bool any = json_array_size(list) > 0;
    json_print_new(list);
    return any || FAIL(error, "the run has no measured case");
}

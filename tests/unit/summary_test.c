#include "tests/unit/unit.h"

#include "harness/analysis/statistics.h"
#include "harness/output/csv.h"
#include "harness/records/aggregate.h"
#include "harness/records/counter_ratios.h"
#include "harness/records/provenance.h"
#include "harness/records/summary.h"

TEST(an_interval_starts_at_six_launches)
{
    static const int64_t RANKS[][2] = {{5, 0}, {6, 1}, {8, 1}, {9, 2}, {12, 3}, {20, 6}, {100, 40}};
    for (size_t i = 0; i < COUNT_OF(RANKS); i++)
        assert_int_equal(median_interval_rank(RANKS[i][0]), RANKS[i][1]);
    const struct spread spread = spread_of((double[]){4, 1, 3, 2}, 4);
    assert_false(spread.is_interval);
    assert_true(spread.median == 2.5 && spread.low == 1 && spread.high == 4);
}

TEST(the_interval_covers_the_median_of_skewed_data)
{
    uint64_t seed = 5;
    for (int count = 6; count <= 30; count += 3) {
        int covered = 0;
        for (int trial = 0; trial < 4000; trial++) {
            double values[30];
            for (int i = 0; i < count; i++)
                values[i] = pow((double)random_below(&seed, MEBI) / MEBI, 4);
            const struct spread spread = spread_of(values, count);
            covered += spread.low <= 0.0625 && 0.0625 <= spread.high;
        }
        assert_in_range(covered, 3770, 3990);
    }
}

static json_t *launch(double seconds, double peak)
{
    return json_pack("{s:s, s:n, s:s, s:f, s:f, s:s, s:{s:f, s:s, s:s}, s:{s:f}}", "status", "ok",
                     "reason", "basis", "measured", "seconds", seconds, "amount", 100.0, "unit",
                     "B/s", "peak", "value", peak, "limit", "memory", "source", "measured",
                     "checks", "error", seconds);
}

static json_t *entry_of(const char *params, json_t *records)
{
    json_t *const item = json_pack("{s:s, s:s, s:s, s:o}", "id", "x", "label", "x", "benchmark",
                                   "x", "params", json_loads(params, 0, NULL));
    json_t *const entry = aggregate_case(item, records);
    json_decref(item);
    json_decref(records);
    return entry;
}

TEST(percent_is_the_median_of_each_launch_against_its_own_peak)
{
    json_t *const entry =
        entry_of("{\"min_percent\": 30}",
                 json_pack("[o, o, o]", launch(1, 1000), launch(2, 60), launch(4, 100)));
    assert_near(entry_number(entry, "rate.value"), 50, 1e-9);
    assert_near(entry_number(entry, "peak.value"), 100, 1e-9);
    assert_near(entry_number(entry, "percent_of_peak"), 25, 1e-9);
    assert_near(entry_number(entry, "checks.error"), 4, 0);
    assert_int_equal(json_array_size(entry_get(entry, "missed_floors")), 1);
    json_decref(entry);
}

TEST(a_result_over_a_stated_peak_stands_with_a_warning)
{
    json_t *const entry = entry_of("{\"stated_peak\": 80}", json_pack("[o]", launch(1, 1000)));
    assert_near(entry_number(entry, "percent_of_peak"), 125, 1e-9);
    assert_string_equal(entry_text(entry, "peak.source"), "stated");
    assert_int_equal(json_array_size(entry_get(entry, "warnings")), 1);
    json_decref(entry);
}

TEST(one_failed_launch_leaves_no_rate_and_its_reason_stays_text)
{
    json_t *const entries =
        json_pack("[o]", entry_of("{}", json_pack("[o, {s:s, s:s}]", launch(1, 1000), "status",
                                                  "failed", "reason", "=1+\"2\",3")));
    assert_true(json_is_null(entry_get(json_array_get(entries, 0), "rate")));
    char *text = NULL;
    size_t bytes = 0;
    FILE *const out = open_memstream(&text, &bytes);
    csv_print(out, entries);
    fclose(out);
    assert_contains(text, "\"'=1+\"\"2\"\",3\"");
    free(text);
    json_decref(entries);
}

TEST(ratios_are_derived_only_from_counters_that_were_read)
{
    json_t *const values = json_loads(
        "{\"perf::INSTRUCTIONS\": 6, \"PAPI_TOT_CYC\": 4, \"PAPI_BR_MSP\": null}", 0, NULL);
    json_t *const derived = counter_ratios(values, NULL, NULL, 1);
    assert_int_equal(json_object_size(derived), 1);
    assert_near(entry_number(derived, "instructions_per_cycle"), 1.5, 0);
    json_decref(values);
    json_decref(derived);
}

TEST(no_ratio_mixes_user_time_with_the_kernels)
{
    json_t *const values = json_pack("{s:i, s:i}", "PAPI_TOT_CYC", 4, "perf::TASK-CLOCK", 2);
    json_t *const per_second = json_pack("{s:f}", "perf::TASK-CLOCK", 1.5e9);
    json_t *const domains =
        json_pack("{s:s, s:s}", "PAPI_TOT_CYC", "user", "perf::TASK-CLOCK", "user+kernel");
    json_t *const derived = counter_ratios(values, per_second, domains, 1);
    assert_null(entry_get(derived, "gigahertz"));
    assert_near(entry_number(derived, "busy_cores"), 1.5, 1e-12);
    json_decref(json_pack("[o, o, o, o]", values, per_second, domains, derived));
}

TEST(only_listed_settings_of_the_environment_are_recorded)
{
    json_t *const settings =
        provenance_environment((char *[]){"HOME=/x", "UCX_TLS=tcp", "FI_AUTH_KEY=1", NULL});
    assert_int_equal(json_object_size(settings), 1);
    assert_string_equal(entry_text(settings, "UCX_TLS"), "tcp");
    json_decref(settings);
}

int main(void)
{
    return RUN_TESTS(CASE(an_interval_starts_at_six_launches),
                     CASE(the_interval_covers_the_median_of_skewed_data),
                     CASE(percent_is_the_median_of_each_launch_against_its_own_peak),
                     CASE(a_result_over_a_stated_peak_stands_with_a_warning),
                     CASE(one_failed_launch_leaves_no_rate_and_its_reason_stays_text),
                     CASE(ratios_are_derived_only_from_counters_that_were_read),
                     CASE(no_ratio_mixes_user_time_with_the_kernels),
                     CASE(only_listed_settings_of_the_environment_are_recorded));
}

#include "tests/unit/unit.h"

#include "harness/analysis/differences.h"
#include "harness/analysis/statistics.h"
#include "harness/output/csv.h"
#include "harness/output/overall.h"
#include "harness/records/aggregate.h"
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

static struct arena arena;

static const struct record *launch(double seconds, double peak)
{
    struct record *const record =
        NEW(&arena, struct record, .status = STATUS_OK, .amount = 100, .unit = "B/s",
            .peak = NEW(&arena, struct peak, .value = peak));
    APPEND(&arena, &record->samples.seconds, seconds);
    settings_set(&arena, &record->checks.figures, "error", real_value(seconds));
    return record;
}

#define ENTRY_OF(keys, ...)                                                                        \
    aggregate_case(&arena, &(struct case_spec){"x", "x", "x", .params = {keys}},                   \
                   (struct launch_records){.items = (const struct record *[]){__VA_ARGS__},        \
                                           .count = COUNT_OF(((const void *[]){__VA_ARGS__}))})

TEST(percent_is_the_median_of_each_launch_against_its_own_peak)
{
    const struct entry entry =
        ENTRY_OF(.min_percent = 30, launch(1, 1000), launch(2, 60), launch(4, 100));
    assert_near(entry.rate.value, 50, 1e-9);
    assert_near(entry.peak->value, 100, 1e-9);
    assert_near(entry.percent.median, 25, 1e-9);
    assert_near(settings_find(entry.checks.figures, "error")->number, 4, 0);
    assert_int_equal(entry.missed_floors.count, 1);
    arena_release(&arena);
}

TEST(a_result_over_a_stated_peak_stands_with_a_warning)
{
    const struct entry entry = ENTRY_OF(.stated_peak.value = 80, launch(1, 1000));
    assert_near(entry.percent.median, 125, 1e-9);
    assert_int_equal(entry.peak->source, PEAK_STATED);
    assert_int_equal(entry.warnings.count, 1);
    assert_non_null(warnings_find(entry.warnings, WARNING_ABOVE_PEAK));
    arena_release(&arena);
}

TEST(one_failed_launch_leaves_no_rate_and_its_reason_stays_text)
{
    const struct record failed = {.status = STATUS_FAILED, .reason = "=1+\"2\",3"};
    const struct entry entry = ENTRY_OF(.launches = 2, launch(1, 1000), &failed);
    const struct entries entries = {.items = (const struct entry *[]){&entry}, .count = 1};
    assert_contains(codec_to_text(&arena, &ENTRIES_CODEC, &entries), "\"rate\":null");
    char *text = NULL;
    size_t bytes = 0;
    FILE *const out = open_memstream(&text, &bytes);
    csv_print(out, entries);
    fclose(out);
    assert_contains(text, "\"'=1+\"\"2\"\",3\"");
    free(text);
    arena_release(&arena);
}

TEST(ratios_are_derived_only_from_counters_that_were_read)
{
    struct event_count counts[] = {{"perf::INSTRUCTIONS", .value = 6},
                                   {"PAPI_TOT_CYC", .value = 4},
                                   {"PAPI_BR_MSP", .value = NAN}};
    const struct named_numbers derived =
        counter_ratios(&arena, (struct event_counts){counts, 3, 0}, 1);
    assert_int_equal(derived.count, 1);
    assert_string_equal(derived.items[0].name, "instructions_per_cycle");
    assert_near(derived.items[0].number, 1.5, 0);
    arena_release(&arena);
}

TEST(no_ratio_mixes_user_time_with_the_kernels)
{
    struct event_count counts[] = {{"PAPI_TOT_CYC", 4, .domain = "user"},
                                   {"perf::TASK-CLOCK", 2, 1.5e9, .domain = "user+kernel"}};
    const struct named_numbers derived =
        counter_ratios(&arena, (struct event_counts){counts, 2, 0}, 1);
    assert_int_equal(derived.count, 1);
    assert_string_equal(derived.items[0].name, "busy_cores");
    assert_near(derived.items[0].number, 1.5, 1e-12);
    arena_release(&arena);
}

TEST(only_listed_settings_of_the_environment_are_recorded)
{
    const struct named_texts settings =
        provenance_environment(&arena, (char *[]){"HOME=/x", "UCX_TLS=tcp", "FI_AUTH_KEY=1", NULL});
    assert_int_equal(settings.count, 1);
    assert_string_equal(named_text(settings, "UCX_TLS"), "tcp");
    arena_release(&arena);
}

TEST(no_variable_is_recorded_whose_name_or_value_suggests_a_secret)
{
    char *secret[] = {"HEADROOM_JWT=a",
                      "UCX_PWD=a",
                      "HYDRA_COOKIE=a",
                      "OMPI_MCA_db_pw=a",
                      "FI_A=https://me:word@example.org/",
                      "FI_B=eyJh.e30.c2ln",
                      "FI_C=-x DB_PASSWORD=a",
                      "FI_D=--token a",
                      "FI_E=0f3a9c41d27be6580f3a",
                      "FI_F=123e4567-e89b-12d3-a456-426614174000",
                      NULL};
    assert_int_equal(provenance_environment(&arena, secret).count, 0);
    char *plain[] = {"UCX_NET_DEVICES=mlx5_0:1,mlx5_1:1",
                     "FI_PROVIDER_PATH=/opt/libfabric/lib64",
                     "I_MPI_PIN_DOMAIN=[0x0f0f0f0f0f0f0f0f0f]",
                     "OMP_PLACES={0:4},{4:4}",
                     "UCX_ERROR_SIGNALS=",
                     "MPIR_CVAR_ALLREDUCE_INTRA_ALGORITHM=reduce_scatter_allgather",
                     NULL};
    assert_int_equal(provenance_environment(&arena, plain).count, COUNT_OF(plain) - 1);
    arena_release(&arena);
}

TEST(a_comparison_names_a_change_of_provider_or_device_once)
{
    static const char *const DETAILS[] = {"{\"link\": {\"provider\": \"verbs\", \"device\": "
                                          "\"rxe1\", \"port_rate\": null}, \"x\": 1}",
                                          "{\"link\": {\"provider\": \"tcp\", \"device\": null}}"};
    struct summary sides[2] = {0};
    for (int i = 0; i < 4; i++) {
        struct entry *const entry = NEW(&arena, struct entry, .status = STATUS_OK);
        entry->spec.id = i < 2 ? "x bytes=1" : "x bytes=2";
        entry->spec.benchmark = "x";
        entry->details.own.json = DETAILS[i % 2];
        APPEND(&arena, &sides[i % 2].entries, entry);
    }
    assert_int_equal(differences_of(&arena, &sides[0], &sides[0]).count, 0);
    const struct differences differences = differences_of(&arena, &sides[0], &sides[1]);
    assert_int_equal(differences.count, 1);
    assert_string_equal(differences.items[0].base, "verbs on rxe1");
    assert_string_equal(differences.items[0].candidate, "tcp");
    arena_release(&arena);
}

TEST(a_rate_is_listed_only_as_a_peak_of_its_own_kind)
{
    const struct benchmark benchmark = {.name = "x", .presentation.measures_ceilings = true};
    const struct catalog catalog = {.benchmarks = (const struct benchmark *[]){&benchmark, NULL}};
    struct entry entry = ENTRY_OF(.min_percent = 0, launch(1, 1000));
    entry.spec.benchmark = "x";
    entry.basis = BASIS_MEASURED;
    struct entries entries = {0};
    APPEND(&arena, &entries, &entry);
    entry.peak->limit = LIMIT_FLOPS;
    assert_string_equal(overall_peaks(&arena, &catalog, entries), "");
    entry.peak->limit = LIMIT_MEMORY;
    assert_string_equal(overall_peaks(&arena, &catalog, entries), "memory 100 B/s");
    /* Only the largest of the other cases shows the memory's rate. */
    struct entry small = {.spec = entry.spec, .status = STATUS_OK, .basis = BASIS_MEASURED};
    struct entry large = small;
    small.details.roofline = &(struct roofline_details){.bytes = 1, .copy_rate = 900};
    large.details.roofline = &(struct roofline_details){.bytes = 2, .copy_rate = 200};
    APPEND(&arena, &entries, &small);
    APPEND(&arena, &entries, &large);
    assert_string_equal(overall_peaks(&arena, &catalog, entries), "memory 200 B/s");
    arena_release(&arena);
}

int main(void)
{
    return RUN_TESTS(CASE(an_interval_starts_at_six_launches),
                     CASE(a_comparison_names_a_change_of_provider_or_device_once),
                     CASE(a_rate_is_listed_only_as_a_peak_of_its_own_kind),
                     CASE(the_interval_covers_the_median_of_skewed_data),
                     CASE(percent_is_the_median_of_each_launch_against_its_own_peak),
                     CASE(a_result_over_a_stated_peak_stands_with_a_warning),
                     CASE(one_failed_launch_leaves_no_rate_and_its_reason_stays_text),
                     CASE(ratios_are_derived_only_from_counters_that_were_read),
                     CASE(no_ratio_mixes_user_time_with_the_kernels),
                     CASE(only_listed_settings_of_the_environment_are_recorded),
                     CASE(no_variable_is_recorded_whose_name_or_value_suggests_a_secret));
}

#include "tests/unit/unit.h"

#include "harness/records/entry_metrics.h"
#include "harness/user/program_file.h"
#include "harness/user/program_output.h"

/* The metric x of a launch whose ranks print these texts. */
static struct metric metric_of(struct arena *arena, const char *fields, struct texts outputs)
{
    struct error error = {""};
    const struct source *const source = program_file_parse(
        arena, arena_format(arena, "command = a\n%s", fields), "a.program", &error);
    assert_string_equal(error.text, "");
    const struct wrapper_orders orders = {.metrics = source->program->metrics};
    struct metric_tallies ranks = {0};
    FOR_EACH_POINTER (const char, output, outputs) {
        struct wrapper_result result = {0};
        assert_true(program_output_scan(arena, arena_text(arena, output), strlen(output), &orders,
                                        &result, &error));
        struct metric_tallies sent = {0};
        codec_copy(&METRIC_TALLIES_CODEC, arena, &result.metrics, &sent);
        metric_tallies_add_rank(arena, orders.metrics, &ranks, sent);
    }
    return metrics_of_launch(arena, orders.metrics, ranks, (struct metric_tallies){0}).items[0];
}

#define ANY "metric.x = x: ([^ ]+)\n"
#define UNIT(unit) ANY "metric.x.unit = " unit

TEST(a_metric_is_read_whole_in_its_unit_or_has_no_value)
{
    static const struct {
        const char *fields, *output;
        double value;
    } EXAMPLES[] = {{ANY, "x: 0", 0},
                    {ANY, "x: -0.116D+01", -1.16},
                    {ANY, "x: 4e40", 4e40},
                    {ANY, "x: 2 s", 2},
                    {"metric.x = x: -?([0-9.]+)", "x: -1.5e-3", -1.5e-3},
                    {"metric.x = ([0-9.]+)$", "x = -7", -7},
                    {"metric.x = step-([0-9]+)", "step-3", 3},
                    {"metric.x = x -+([0-9]+)", "x ---3", 3},
                    {"metric.x = (-[0-9]+)$", "x: 1e-3", NAN},
                    {UNIT("s"), "x: 900 ms", 0.9},
                    {UNIT("ms"), "x: 1.5 s", 1500},
                    {UNIT("ms"), "x: 1.5", 1.5},
                    {UNIT("us/atom"), "x: 2.5 us/atom/task", 2.5},
                    {UNIT("m"), "x: 5 m", 5},
                    {UNIT("MB/s"), "x: 900 MB/s", 900},
                    {UNIT("MFLOPS"), "x: 900 Mflop/s", 900},
                    {UNIT("K"), "x: 600 K", 600},
                    {UNIT("MB/s"), "x: 2.5 GB/s", NAN},
                    {UNIT("MB/s"), "x: 2.5 MiB/s", NAN},
                    {UNIT("MB/s"), "x: 900 B/s", NAN},
                    {UNIT("B/s"), "x: 900 kB/s", NAN},
                    {ANY, "x: 900 ms", NAN},
                    {ANY, "x: 2.5 GB/s", NAN},
                    {ANY, "x: 1,5", NAN},
                    {ANY, "x: nan", NAN},
                    {ANY, "x: ******", NAN},
                    {ANY, "x: -", NAN},
                    {ANY, "x: 1e999", NAN},
                    {ANY, "y: 1", NAN},
                    {ANY, "x: 1\nx: nan", NAN},
                    {ANY, "x: nan\nx: 1", 1},
                    {ANY "match = first", "x: 1\nx: nan", 1},
                    {ANY "metric.x.lines = first", "x: nan\nx: 1", NAN},
                    {ANY "metric.x.lines = sum", "x: 1\nx: nan\nx: 1", NAN}};
    for (size_t i = 0; i < COUNT_OF(EXAMPLES); i++) {
        struct arena arena = {0};
        const struct metric it = metric_of(&arena, EXAMPLES[i].fields, TEXTS(EXAMPLES[i].output));
        if (isnan(EXAMPLES[i].value)
                ? !isnan(it.value) || it.reason == NULL
                : !(fabs(it.value - EXAMPLES[i].value) <= 1e-12 * fabs(it.value)))
            fail_msg("'%s' gave %g (%s)", EXAMPLES[i].output, it.value, it.reason);
        arena_release(&arena);
    }
}

TEST(the_worst_rank_counts_and_one_that_cannot_be_read_spoils_all)
{
    struct arena arena = {0};
    const struct texts ranks = TEXTS("x: 2", "nothing", "x: 9\nx: 3");
    assert_near(metric_of(&arena, UNIT("s"), ranks).value, 3, 0);
    assert_near(metric_of(&arena, UNIT("cells/s"), ranks).value, 2, 0);
    assert_near(metric_of(&arena, ANY "metric.x.better = higher", ranks).value, 2, 0);
    assert_int_equal(metric_of(&arena, UNIT("us/atom"), ranks).better, BETTER_LOWER);
    assert_int_equal(metric_of(&arena, UNIT("atoms/us"), ranks).better, BETTER_HIGHER);
    assert_int_equal(metric_of(&arena, UNIT("s\nmetric.x.better = neither"), ranks).better,
                     BETTER_NEITHER);
    assert_true(isnan(metric_of(&arena, ANY, TEXTS("x: 2", "x: nan", "x: 3")).value));
    arena_release(&arena);
}

static const char *const WAYS[] = {"min", "max", "sum", "mean", "first", "last"};

static double combined(int64_t way, struct numbers numbers)
{
    double all[] = {INFINITY, -INFINITY, 0, 0, numbers.items[0], numbers.items[numbers.count - 1]};
    FOR_EACH (const double, number, numbers) {
        all[0] = fmin(all[0], *number);
        all[1] = fmax(all[1], *number);
        all[2] += *number;
        all[3] += *number / (double)numbers.count;
    }
    return all[way];
}

TEST(random_lines_and_ranks_combine_as_their_fields_say)
{
    uint64_t seed = 29;
    for (int round = 0; round < 300; round++) {
        struct arena arena = {0};
        const int64_t of_lines = random_below(&seed, 6);
        const int64_t of_ranks = random_below(&seed, 4);
        struct texts outputs = TEXTS("this rank prints none");
        struct numbers ranks = {0};
        for (int64_t rank = random_below(&seed, 4); rank >= 0; rank--) {
            struct texts lines = {0};
            struct numbers numbers = {0};
            for (int64_t line = random_below(&seed, 4); line >= 0; line--) {
                APPEND(&arena, &numbers, (double)(random_below(&seed, 2001) - 1000) / 8);
                texts_add(&arena, &lines, line % 2 ? "x: %.9e" : "x: %.3f",
                          numbers.items[numbers.count - 1]);
            }
            APPEND(&arena, &ranks, combined(of_lines, numbers));
            APPEND(&arena, &outputs, texts_join(&arena, lines, "\n"));
        }
        const char *const fields =
            arena_format(&arena, "metric.X.ranks = %s\n" ANY "metric.x.lines = %s", WAYS[of_ranks],
                         WAYS[of_lines]);
        assert_near(metric_of(&arena, fields, outputs).value, combined(of_ranks, ranks), 1e-9);
        arena_release(&arena);
    }
}

TEST(a_mistake_in_these_fields_is_named)
{
    static const char *const MISTAKES[][2] = {
        {"metric.x = [0-9]+", "a.program:2: metric.x: it needs parentheses"},
        {ANY ANY, "a.program:3: metric.x is given twice"},
        {"metric.x.unit = s", "metric.x has no pattern"},
        {"metric. = (1)", "a metric's name"},
        {"metric.2d = (1)", "a metric's name"},
        {"metric = (1)", "the nearest is 'metric.NAME'"},
        {ANY "metric.x.units = s", "comes .unit"},
        {ANY "metric.x.better = less", "one of neither, lower, higher"},
        {ANY "metric.x.ranks = last", "one of min, max, sum, mean, not"},
        {"keep = a /tmp/b", "within the working folder"},
        {"keep = a/../../b", "within the working folder"},
        {"keep = {n}.out", "a.program:2: keep"}};
    for (size_t i = 0; i < COUNT_OF(MISTAKES); i++) {
        struct arena arena = {0};
        struct error error = {""};
        assert_null(program_file_parse(
            &arena, arena_format(&arena, "command = a\n%s", MISTAKES[i][0]), "a.program", &error));
        assert_contains(error.text, MISTAKES[i][1]);
        arena_release(&arena);
    }
}

TEST(a_metric_has_a_median_only_if_every_launch_has_a_value)
{
    static const char *const STORED[] = {
        "{\"a\": {\"value\": 5}, \"b\": {\"value\": 1}, \"c\": {\"value\": 1}, \"d\": {\"value\": "
        "1}}",
        "{\"a\": {\"value\": 0}, \"b\": {\"value\": null, \"reason\": \"why\"}, \"c\": {}}",
        "{\"a\": {\"value\": -2}, \"b\": {\"value\": 1}, \"c\": {\"value\": 1}, \"d\": {\"value\": "
        "1}}"};
    struct arena arena = {0};
    struct launch_records launches = {0};
    for (size_t i = 0; i < COUNT_OF(STORED); i++) {
        struct record *const record = NEW(&arena, struct record, 0);
        assert_true(codec_from_text(&METRICS_CODEC, &arena, STORED[i], &record->metrics,
                                    &(struct error){0}));
        APPEND(&arena, &launches, record);
    }
    const struct entry_metrics all = entry_metrics_of(&arena, launches);
    assert_int_equal(all.count, 4);
    assert_contains(codec_to_text(&arena, &ENTRY_METRICS_CODEC, &all),
                    "\"median\":0.0,\"low\":-2.0,\"high\":5.0");
    for (int i = 1; i < 4; i++)
        assert_true(isnan(all.items[i].spread.median) && all.items[i].reason != NULL &&
                    isnan(all.items[i].launch_values.items[1]));
    arena_release(&arena);
}

int main(void)
{
    return RUN_TESTS(CASE(a_metric_is_read_whole_in_its_unit_or_has_no_value),
                     CASE(the_worst_rank_counts_and_one_that_cannot_be_read_spoils_all),
                     CASE(random_lines_and_ranks_combine_as_their_fields_say),
                     CASE(a_mistake_in_these_fields_is_named),
                     CASE(a_metric_has_a_median_only_if_every_launch_has_a_value));
}

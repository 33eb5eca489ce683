#include "benchmarks/congestion/congestion.h"

#include "benchmarks/findings.h"
#include "common/quantity.h"
#include "harness/output/entries.h"
#include "harness/output/figures/bars.h"
#include "harness/output/wording.h"

static const struct codec_field TIMES_FIELDS[] = {
    {FIELD(struct test_times, mean)},
    {FIELD(struct test_times, p99)},
    {FIELD(struct test_times, count), .if_zero = ZERO_IS_ABSENT},
    {0}};
static const struct codec TIMES_CODEC = STRUCT_CODEC(struct test_times, TIMES_FIELDS);

static const struct codec_field RESULT_FIELDS[] = {
    {FIELD_AS(struct test_result, isolated, &TIMES_CODEC)},
    {FIELD_AS(struct test_result, loaded, &TIMES_CODEC)},
    {FIELD_AS(struct test_result, impact, &TIMES_CODEC)},
    {FIELD(struct test_result, bytes), .if_zero = ZERO_IS_ABSENT},
    {0}};
const struct codec TEST_RESULT_CODEC = STRUCT_CODEC(struct test_result, RESULT_FIELDS);

struct named_test {
    const char *name;
    struct test_result result;
};

/* What the figure needs of details.congestion. */
struct stored_tests {
    struct named_tests LIST(struct named_test) tests;
};

static const struct codec TESTS_CODEC =
    MAP_CODEC(struct named_test, FIELD_AS(struct named_test, result, &TEST_RESULT_CODEC));
static const struct codec_field STORED_FIELDS[] = {
    {FIELD_AS(struct stored_tests, tests, &TESTS_CODEC)}, {0}};
static const struct codec STORED_CODEC = STRUCT_CODEC(struct stored_tests, STORED_FIELDS);

static struct short_text figure_of(const struct test_result *test, double seconds)
{
    return test->bytes > 0 ? format_rate((double)test->bytes / seconds, "B/s")
                           : format_seconds(seconds);
}

static void add_bar(struct arena *arena, struct bars *bars, const struct named_test *test,
                    bool is_tail, enum basis basis)
{
    const struct test_result *const it = &test->result;
    const double impact = is_tail ? it->impact.p99 : it->impact.mean;
    struct bar *const bar = bars_add(
        arena, bars,
        arena_format(arena, "%s, %s", test->name, is_tail ? "99th percentile" : "mean"), impact);
    bar->series = is_tail;
    bar->basis = basis;
    bar->note = arena_format(arena, "%.1f× (%.24s to %.24s)", impact,
                             figure_of(it, is_tail ? it->isolated.p99 : it->isolated.mean).text,
                             figure_of(it, is_tail ? it->loaded.p99 : it->loaded.mean).text);
}

bool impact_figure_draw(const struct plot_context *plot, const struct benchmark *benchmark,
                        struct error *error)
{
    struct arena *const arena = plot->arena;
    const struct entries entries = entries_measured(arena, plot->entries, benchmark);
    int page = 0;
    FOR_EACH_POINTER (const struct entry, entry, entries) {
        struct stored_tests stored = {0};
        if (page == MAX_PAGES || !detail_read(arena, entry, "congestion", &STORED_CODEC, &stored))
            continue;
        struct bars bars = {.axis_label = "impact factor: loaded time over isolated time",
                            .threshold = 1,
                            .aligns_notes = true};
        FOR_EACH (const struct named_test, test, stored.tests) {
            add_bar(arena, &bars, test, false, entry->basis);
            add_bar(arena, &bars, test, true, entry->basis);
        }
        const struct figure_texts texts = {
            .name = page_name(arena, "congestion-impact", page++),
            .heading = wording_of_entry(arena, plot->catalog, entry),
            .note = "A fifth of the nodes measure, first alone and then while the others load the "
                    "network. At the dashed line, the load costs nothing."};
        if (!bars_draw(&bars, plot, texts, error))
            return false;
    }
    return true;
}

#include "harness/analysis/comparison.h"
#include "tests/unit/unit.h"

#define VALUES(...)                                                                                \
    ((struct numbers){.items = (double[]){__VA_ARGS__},                                            \
                      .count = sizeof((double[]){__VA_ARGS__}) / sizeof(double)})

static struct arena arena;

/* Every launch takes a second. */
static struct entry *timed(int64_t launches)
{
    struct entry *const entry =
        NEW(&arena, struct entry, .spec = {"app", "app", .benchmark = "app"}, .status = STATUS_OK,
            .launches = (int)launches, .seconds.median = 1);
    for (int i = 0; i < launches; i++)
        APPEND(&arena, &entry->launch_seconds, 1);
    return entry;
}

/* Its ranks share cores, so that only its counts and memory decide. */
static struct entry *crowded(int64_t launches)
{
    struct entry *const entry = timed(launches);
    entry->profile = NEW(&arena, struct profile, 0);
    warnings_add(&arena, &entry->warnings, WARNING_OVERSUBSCRIBED, "crowded");
    return entry;
}

static struct entry *calling(enum call_kind kind, int launches, struct numbers calls)
{
    struct entry *const entry = crowded(launches);
    FOR_EACH (const double, count, calls) {
        entry->profile->calls = (struct profiled_functions){0};
        if (*count > 0)
            APPEND(&arena, &entry->profile->calls,
                   (struct profiled_function){"MPI_X", kind, .totals.calls = *count});
        APPEND(&arena, &entry->launch_calls, entry->profile->calls);
    }
    entry->profile->has_own_launch = calls.count < launches;
    return entry;
}

static struct entry *sending(struct numbers calls)
{
    return calling(CALL_TRANSFER, (int)calls.count, calls);
}

/* MPI holds 70 MiB of it. */
static struct entry *holding(struct numbers mebibytes)
{
    struct entry *const entry = crowded(mebibytes.count);
    FOR_EACH (const double, size, mebibytes) {
        APPEND(&arena, &entry->launch_memory_bytes, *size * MEBI);
        APPEND(&arena, &entry->launch_unmapped_bytes, (*size - 50) * MEBI);
    }
    entry->runtime_memory_bytes = 70.0 * MEBI;
    return entry;
}

static struct entry *printing(enum direction better, struct numbers values)
{
    struct entry *const entry = timed(values.count);
    APPEND(&arena, &entry->metrics,
           (struct entry_metric){"figure", NULL, better, .launch_values = values});
    return entry;
}

static struct compared_case compared(struct entry *base, struct entry *candidate,
                                     const char *pairing)
{
    struct summary sides[2] = {{.storage = base}, {.storage = candidate}};
    for (int i = 0; i < 2; i++) {
        sides[i].run = (struct run){.completed = true, .pairing = pairing};
        APPEND(&arena, &sides[i].entries, sides[i].storage);
    }
    return comparison_of(&arena, &sides[0], &sides[1], &(struct gate){METRIC_SECONDS, 0.05, 0.05})
        .cases.items[0];
}

#define assert_gives(base, candidate, expected, listed)                                            \
    do {                                                                                           \
        const struct compared_case row = compared(base, candidate, NULL);                          \
        assert_string_equal(CASE_VERDICT_NAMES[row.verdict], expected);                            \
        assert_int_equal(row.changes.count, listed);                                               \
    } while (0)

TEST(a_steady_count_fails_from_the_threshold_up)
{
    struct entry *const base = sending(VALUES(100, 100, 100));
    assert_gives(base, base, "same", 0);
    assert_gives(base, sending(VALUES(104, 104, 104)), "same", 1);
    assert_gives(base, sending(VALUES(105, 105, 105)), "worse", 1);
    assert_gives(base, sending(VALUES(150, 160, 170)), "worse", 1);
    assert_gives(base, sending(VALUES(0, 0, 0)), "same", 1);
    assert_gives(sending(VALUES(0, 0, 0)), base, "worse", 1);
}

TEST(counts_that_chance_sets_fail_nothing)
{
    struct entry *const many = sending(VALUES(200, 200, 200));
    assert_gives(sending(VALUES(100, 101, 100)), many, "same", 0);
    assert_gives(sending(VALUES(0, 5, 0)), many, "same", 0);
    assert_gives(sending(VALUES(100, 100, 100)), sending(VALUES(100, 100, 200)), "same", 0);
    assert_gives(sending(VALUES(100, 100, 100)), sending(VALUES(100, 200, 200)), "undecided", 1);
    assert_gives(calling(CALL_POLL, 3, VALUES(1, 1, 1)), calling(CALL_POLL, 3, VALUES(9, 9, 9)),
                 "same", 0);
}

TEST(few_profiles_decide_only_where_no_more_will_come)
{
    const struct compared_case early =
        compared(sending(VALUES(1, 1)), sending(VALUES(2, 2)), "a" OPEN_ENDED_MARK);
    assert_true(early.verdict == CASE_UNDECIDED && !early.is_settled);
    struct entry *const once = calling(CALL_TRANSFER, 5, VALUES(1));
    struct entry *const twice = calling(CALL_TRANSFER, 5, VALUES(2));
    assert_gives(once, twice, "worse", 1);
    APPEND(&arena, &once->profile->calls,
           (struct profiled_function){"MPI_Iprobe", .kind = CALL_POLL});
    const struct compared_case probing = compared(once, twice, NULL);
    assert_true(probing.verdict == CASE_UNDECIDED && probing.is_settled);
}

static struct compared_case largest_of_sweep(struct numbers before, struct numbers after)
{
    struct summary sides[2] = {{.run.completed = true}, {.run.completed = true}};
    for (int i = 0; i < 2 * before.count; i++) {
        const double calls = (i % 2 ? after : before).items[i / 2];
        struct entry *const entry = sending(VALUES(calls, calls, calls));
        entry->spec.params.ranks = 2 << (i / 2);
        entry->spec.id = entry->spec.label = arena_format(&arena, "app ranks=%d n=1", 2 << (i / 2));
        APPEND(&arena, &sides[i % 2].entries, entry);
    }
    return comparison_of(&arena, &sides[0], &sides[1], &(struct gate){METRIC_SECONDS, 0.05, 0.05})
        .cases.items[before.count - 1];
}

TEST(a_steeper_growth_fails_but_a_saved_fixed_part_does_not)
{
    const struct compared_case steeper = largest_of_sweep(VALUES(20, 40, 80), VALUES(4, 16, 64));
    assert_int_equal(steeper.verdict, CASE_WORSE);
    assert_string_equal(steeper.changes.items[1].text,
                        "calls of MPI_X grow as ranks^2.0, and grew as ranks^1.0");
    assert_int_equal(largest_of_sweep(VALUES(102, 104, 108), VALUES(2, 4, 8)).verdict, CASE_SAME);
}

TEST(memory_is_judged_by_the_codes_own_data)
{
    struct entry *const base = holding(VALUES(74, 74.1, 73.9));
    assert_gives(base, holding(VALUES(76, 76.1, 75.9)), "worse", 1);
    assert_gives(base, holding(VALUES(74.5, 74.6, 74.7)), "same", 0);
    assert_gives(holding(VALUES(170, 170, 170)), holding(VALUES(174, 174, 174)), "same", 1);
    assert_gives(holding(VALUES(99, 99, 99)), base, "same", 1);
}

TEST(mapped_code_is_no_growth_of_memory)
{
    struct entry *const base = holding(VALUES(74, 74, 74));
    struct entry *const mapped = holding(VALUES(78, 78, 78));
    mapped->launch_unmapped_bytes = base->launch_unmapped_bytes;
    assert_gives(base, mapped, "same", 0);
    base->launch_unmapped_bytes = (struct numbers){0};
    assert_gives(base, mapped, "same", 0);
    assert_gives(base, holding(VALUES(80, 80, 80)), "worse", 1);
}

TEST(memory_that_may_be_noise_waits_for_launches)
{
    assert_gives(holding(VALUES(74)), holding(VALUES(99)), "undecided", 1);
    assert_gives(holding(VALUES(74, 80, 76)), holding(VALUES(79, 85, 82)), "undecided", 1);
    assert_gives(holding(VALUES(74, 80, 76, 75, 74, 77)), holding(VALUES(79, 85, 82, 83, 84, 81)),
                 "worse", 1);
    assert_gives(holding(VALUES(74, NAN, NAN)), holding(VALUES(99, NAN, NAN)), "worse", 1);
    const struct compared_case lone =
        compared(holding(VALUES(74, NAN, NAN)), holding(VALUES(76, NAN, NAN)), NULL);
    assert_true(lone.verdict == CASE_UNDECIDED && lone.is_settled);
}

TEST(a_metric_fails_only_in_its_bad_direction)
{
    const struct numbers rows[][2] = {
        {VALUES(10, 10, 10, 10, 10), VALUES(12, 12, 12, 12, 12)},
        {VALUES(10, 10.1, 9.9, 10.2, 9.8), VALUES(12, 12.1, 11.9, 12.2, 11.8)},
        {VALUES(-1, -1.1, -0.9, -1.2, -0.8), VALUES(0, 0.1, -0.1, 0.2, 0.3)}};
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        const struct numbers low = rows[i][0];
        const struct numbers high = rows[i][1];
        assert_gives(printing(BETTER_LOWER, low), printing(BETTER_LOWER, high), "worse", 1);
        assert_gives(printing(BETTER_LOWER, high), printing(BETTER_LOWER, low), "same", 1);
        assert_gives(printing(BETTER_HIGHER, high), printing(BETTER_HIGHER, low), "worse", 1);
        assert_gives(printing(BETTER_HIGHER, low), printing(BETTER_HIGHER, high), "same", 1);
        assert_gives(printing(BETTER_NEITHER, low), printing(BETTER_NEITHER, high), "same", i == 0);
    }
}

/* Six pairs would do for one test, but the metric is a second one. */
TEST(a_noisy_metric_is_tested_in_pairs_and_counts_as_a_test)
{
    struct numbers before = VALUES(1, 2, 4, 8, 16, 32, 64);
    struct numbers after = VALUES(1.2, 2.4, 4.8, 9.6, 19.2, 38.4, 76.8);
    assert_gives(printing(BETTER_LOWER, before), printing(BETTER_LOWER, after), "same", 0);
    assert_int_equal(
        compared(printing(BETTER_LOWER, before), printing(BETTER_LOWER, after), "a").verdict,
        CASE_WORSE);
    before.count = after.count = 6;
    const struct compared_case six =
        compared(printing(BETTER_LOWER, before), printing(BETTER_LOWER, after), "a");
    assert_int_equal(six.changes.items[0].verdict, VERDICT_UNDECIDED);
}

TEST(noise_in_memory_and_metrics_seldom_fails)
{
    uint64_t seed = 5;
    int failures = 0;
    for (int trial = 0; trial < 1000; trial++) {
        struct numbers sides[2] = {0};
        for (int i = 0; i < (trial % 2 ? 6 : 20); i++)
            APPEND(&arena, &sides[i % 2], 74 + 30 * (double)random_below(&seed, GIBI) / GIBI);
        failures += (trial % 2 ? compared(holding(sides[0]), holding(sides[1]), "a" OPEN_ENDED_MARK)
                               : compared(printing(BETTER_LOWER, sides[0]),
                                          printing(BETTER_LOWER, sides[1]), "a" OPEN_ENDED_MARK))
                        .verdict == CASE_WORSE;
    }
    assert_in_range(failures, 0, 5);
}

int main(void)
{
    const int failures = RUN_TESTS(CASE(a_steady_count_fails_from_the_threshold_up),
                                   CASE(counts_that_chance_sets_fail_nothing),
                                   CASE(few_profiles_decide_only_where_no_more_will_come),
                                   CASE(a_steeper_growth_fails_but_a_saved_fixed_part_does_not),
                                   CASE(memory_is_judged_by_the_codes_own_data),
                                   CASE(mapped_code_is_no_growth_of_memory),
                                   CASE(memory_that_may_be_noise_waits_for_launches),
                                   CASE(a_metric_fails_only_in_its_bad_direction),
                                   CASE(a_noisy_metric_is_tested_in_pairs_and_counts_as_a_test),
                                   CASE(noise_in_memory_and_metrics_seldom_fails));
    arena_release(&arena);
    return failures;
}

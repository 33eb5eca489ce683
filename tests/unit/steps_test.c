#include "tests/unit/unit.h"

#include "harness/analysis/rules.h"
#include "harness/analysis/steps.h"

enum { RUNS = 50, CASES = 20, HISTORIES = 100 };

static double uniform(uint64_t *seed)
{
    return ((double)(random_next(seed) >> 11) + 0.5) / (double)(UINT64_C(1) << 53);
}

/* Normal noise of 3%, and one run in 30 that something else slowed by up to 40%. */
static double noise(uint64_t *seed)
{
    const double normal = sqrt(-2 * log(uniform(seed))) * cos(2 * M_PI * uniform(seed));
    return 0.03 * normal + (random_below(seed, 30) == 0 ? log(1 + 0.4 * uniform(seed)) : 0);
}

static struct step_levels simulate(uint64_t *seed, int first_slow, int first_fast_again)
{
    double values[RUNS];
    for (int run = 0; run < RUNS; run++)
        values[run] =
            -13 + noise(seed) + (run >= first_slow && run < first_fast_again ? log(1.15) : 0);
    return steps_find(values, RUNS, 0, CASES);
}

TEST(a_step_of_15_percent_is_placed_within_one_run)
{
    uint64_t seed = 21;
    int placed = 0;
    for (int history = 0; history < HISTORIES; history++) {
        const int first = 5 + (int)random_below(&seed, RUNS - 10);
        const struct step_levels levels = simulate(&seed, first, RUNS);
        placed +=
            levels.count == 2 && abs(levels.items[1].first - first) <= 1 && levels.ends_slower;
        free(levels.items);
    }
    assert_in_range(placed, 90, HISTORIES);
}

TEST(few_steady_histories_raise_any_alarm)
{
    uint64_t seed = 22;
    int alarmed = 0;
    for (int history = 0; history < HISTORIES; history++) {
        bool alarm = false;
        for (int i = 0; i < CASES; i++) {
            const struct step_levels levels = simulate(&seed, RUNS, RUNS);
            alarm |= levels.count > 1;
            free(levels.items);
        }
        alarmed += alarm;
    }
    assert_in_range(alarmed, 0, HISTORIES / 20);
}

TEST(a_slowdown_that_was_mended_no_longer_holds)
{
    const struct step_levels levels = simulate(&(uint64_t){23}, 15, 35);
    assert_int_equal(levels.count, 3);
    assert_false(levels.ends_slower);
    free(levels.items);
}

/* An operation `a` that may be no slower than `b` twice, with `launches` that never overlap. */
static int64_t violations(double a_seconds, int launches)
{
    struct arena arena = {0};
    struct guideline_part part = {0};
    named_text_set(&arena, &part.equal, "op", "b");
    settings_set(&arena, &part.at_least, "n", integer_value(3));
    const struct guideline way = {.items = (struct guideline_part[]){part, part}, .count = 2};
    struct entries entries = {0};
    for (int i = 0; i < 2; i++) {
        const char *const id = i == 0 ? "x n=4 op=a" : "x n=4 op=b";
        struct entry *const entry =
            NEW(&arena, struct entry, .spec = {.id = id, .label = id}, .status = STATUS_OK,
                .seconds.median = i == 0 ? a_seconds : 1);
        settings_set(&arena, &entry->spec.params.own, "n", integer_value(4));
        for (int launch = 0; launch < launches; launch++)
            APPEND(&arena, &entry->launch_seconds, entry->seconds.median + 1e-4 * launch);
        APPEND(&arena, &entry->details.guidelines, way);
        APPEND(&arena, &entries, entry);
    }
    const int64_t count = guidelines_finding(&arena, entries).violations.count;
    arena_release(&arena);
    return count;
}

TEST(a_guideline_is_violated_only_by_ten_percent_with_significance)
{
    assert_int_equal(violations(2.3, 6), 1);
    assert_int_equal(violations(2.1, 6), 0);
    assert_int_equal(violations(20, 3), 0);
}

int main(void)
{
    return RUN_TESTS(CASE(a_step_of_15_percent_is_placed_within_one_run),
                     CASE(few_steady_histories_raise_any_alarm),
                     CASE(a_slowdown_that_was_mended_no_longer_holds),
                     CASE(a_guideline_is_violated_only_by_ten_percent_with_significance));
}

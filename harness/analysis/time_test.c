#include "harness/analysis/time_test.h"

#include "common/numbers.h"
#include "harness/analysis/verdict.h"

#include <math.h>

/* A peak that our own code sets would slow down with the case, and so hide the slowdown. */
bool time_test_is_by_percent(struct pair pair, enum compared_quantity wanted)
{
    return wanted == METRIC_PERCENT_OF_PEAK && pair.base->peak != NULL &&
           pair.base->peak->source != PEAK_SELF && pair.candidate->peak != NULL &&
           pair.candidate->peak->source != PEAK_SELF;
}

/* The logarithm of each launch's cost, so that a shift is a ratio. */
static struct numbers costs_of(struct arena *arena, const struct entry *entry,
                               enum compared_quantity metric)
{
    const bool by_time = metric == METRIC_SECONDS;
    const struct numbers values = by_time ? entry->launch_seconds : entry->launch_percents;
    struct numbers costs = {0};
    FOR_EACH (const double, value, values)
        APPEND(arena, &costs, by_time ? log(*value) : -log(*value));
    return costs;
}

static double percent_of_shift(double shift)
{
    return isfinite(shift) ? 100 * expm1(shift) : NAN;
}

/* Where the two sides took turns sample by sample, the samples are paired too. */
static double difference_of_samples(struct arena *arena, struct numbers before,
                                    struct numbers after)
{
    struct numbers differences = {0};
    for (int64_t i = 0; i < smaller(before.count, after.count); i++)
        APPEND(arena, &differences, log(after.items[i] / before.items[i]));
    return spread_of_list(differences).median;
}

static struct numbers differences_of_pairs(struct arena *arena, struct pair pair,
                                           enum compared_quantity metric)
{
    const struct numbers before = costs_of(arena, pair.base, metric);
    const struct numbers after = costs_of(arena, pair.candidate, metric);
    struct numbers differences = {0};
    for (int64_t i = 0; i < smaller(before.count, after.count); i++) {
        const struct numbers old = entry_samples_in_turns(pair.base, i);
        const struct numbers new = entry_samples_in_turns(pair.candidate, i);
        APPEND(arena, &differences,
               metric == METRIC_SECONDS && old.count > 0 && old.count == new.count
                   ? difference_of_samples(arena, old, new)
                   : after.items[i] - before.items[i]);
    }
    return differences;
}

struct case_test time_test_of(struct arena *arena, struct pair pair, enum compared_quantity wanted,
                              enum design design)
{
    const bool by_percent = time_test_is_by_percent(pair, wanted);
    struct case_test test = {
        .metric = by_percent ? METRIC_PERCENT_OF_PEAK : METRIC_SECONDS,
        .base = by_percent ? pair.base->percent.median : pair.base->seconds.median,
        .unstable = pair.base->unstable || pair.candidate->unstable,
        .is_disturbed = entry_is_disturbed(pair.base) || entry_is_disturbed(pair.candidate)};
    const struct numbers before = costs_of(arena, pair.base, test.metric);
    const struct numbers after = costs_of(arena, pair.candidate, test.metric);
    const struct numbers within = differences_of_pairs(arena, pair, test.metric);
    test.shift = design_shift(design, before, after, within);
    test.candidate = test.base * exp(by_percent ? -test.shift.estimate : test.shift.estimate);
    test.change =
        (struct change){percent_of_shift(test.shift.estimate), percent_of_shift(test.shift.low),
                        percent_of_shift(test.shift.high)};
    APPEND(arena, &test.launches, (int)before.count);
    APPEND(arena, &test.launches, (int)after.count);
    return test;
}

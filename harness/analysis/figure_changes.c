/* The peak memory and the metrics, which may or may not be noisy. */
#include "harness/analysis/figure_changes.h"

#include "common/numbers.h"
#include "common/quantity.h"
#include "harness/user/printed_number.h"

#include <math.h>

#define NEARLY_ALL 0.8 /* of the pairs */
/* The kernel counts resident pages in batches, and maps libraries at random places. */
#define MIN_MEMORY_BYTES (1.0 * MEBI)
/* Where too few launches show the noise, it may be as much as a huge page or two. */
#define MIN_LONE_MEMORY_BYTES (4.0 * MEBI)
/* Without a profile, the peak includes the libraries' code, of which chance maps this share. */
#define MAPPED_NOISE 0.07
#define CLEAR_GAP 2 /* between two sides, as a multiple of the sum of their ranges */

double figure_growth(double before, double after)
{
    return after == before ? 0 : (after - before) / fabs(before) * (1 + 1e-9);
}

const char *figure_number(struct arena *arena, double value)
{
    return arena_format(arena, value == rint(value) && fabs(value) < 1e18 ? "%.0f" : "%.6g", value);
}

/* A figure's value in each launch. */
struct series {
    struct numbers launches; /* NaN where a launch has none */
    int64_t count;           /* of those that have one */
    double min, max, median;
};

static struct series series_of(struct arena *arena, struct numbers launches)
{
    struct series series = {launches, .min = INFINITY, .max = -INFINITY};
    struct numbers known = {0};
    FOR_EACH (const double, value, launches) {
        if (!isfinite(*value))
            continue;
        APPEND(arena, &known, *value);
        series.min = fmin(series.min, *value);
        series.max = fmax(series.max, *value);
    }
    series.count = known.count;
    series.median = spread_of_list(known).median;
    return series;
}

/* Turns a value into a cost, whose shift is a ratio. A figure that is not always above zero has no
 * logarithm, and is taken as a multiple of `unit`. */
struct cost_scale {
    double sign, unit;
};

static double cost_of(struct cost_scale scale, double value)
{
    return scale.sign * (scale.unit > 0 ? value / scale.unit : log(value));
}

static double shifted(struct cost_scale scale, double value, double shift)
{
    return scale.unit > 0 ? value + scale.sign * shift * scale.unit
                          : value * exp(scale.sign * shift);
}

static struct numbers costs_of(struct arena *arena, struct cost_scale scale, struct series series)
{
    struct numbers costs = {0};
    FOR_EACH (const double, value, series.launches) {
        if (isfinite(*value))
            APPEND(arena, &costs, cost_of(scale, *value));
    }
    return costs;
}

/* Has the change await the test that the time gets, and sets its new value from the estimate.
 * `margin` is the least worsening that fails, as a share. */
static void test_noisy(struct arena *arena, struct figure_change *change, struct series before,
                       struct series after, enum direction better, double margin,
                       enum design design)
{
    const double size = before.median != 0
                            ? fabs(before.median)
                            : fmax(fmax(before.max, after.max), -fmin(before.min, after.min));
    const struct cost_scale scale = {better == BETTER_HIGHER ? -1 : 1,
                                     fmin(before.min, after.min) > 0 ? 0 : size};
    /* Without pairs, every launch is set against every launch of the other side. */
    struct numbers differences = {0};
    for (int64_t i = 0; i < before.launches.count; i++) {
        const int64_t end =
            design == DESIGN_GROUPS ? after.launches.count : smaller(i + 1, after.launches.count);
        for (int64_t j = design == DESIGN_GROUPS ? 0 : i; j < end; j++) {
            const double difference =
                cost_of(scale, after.launches.items[j]) - cost_of(scale, before.launches.items[i]);
            if (isfinite(difference))
                APPEND(arena, &differences, difference);
        }
    }
    const struct shift shift =
        design_shift(differences.count > 0 ? design : DESIGN_GROUPS, costs_of(arena, scale, before),
                     costs_of(arena, scale, after), differences);
    double worse = 0;
    FOR_EACH (const double, difference, differences)
        worse += expm1(*difference) >= margin;
    change->candidate = shifted(scale, before.median, shift.estimate);
    change->verdict = expm1(shift.estimate) >= margin ? VERDICT_FAIL : VERDICT_PASS;
    change->looks_worse = worse > 0 && worse >= NEARLY_ALL * (double)differences.count;
    change->awaits_test = true;
    change->p = shift.p;
}

void figure_changes_settle(struct figure_changes *changes, enum design design, bool trusts_tests)
{
    int64_t kept = 0;
    FOR_EACH (struct figure_change, change, *changes) {
        if (change->awaits_test && !(trusts_tests && change->p <= design_level(design))) {
            if (!change->looks_worse)
                continue;
            change->verdict = VERDICT_UNDECIDED;
        }
        changes->items[kept++] = *change;
    }
    changes->count = kept;
}

static bool is_time_or_rate(const char *unit)
{
    if (unit == NULL)
        return false;
    char above[32];
    snprintf(above, sizeof above, "%.*s", (int)strcspn(unit, "/"), unit);
    const char *const slash = strrchr(unit, '/');
    return unit_seconds(above) > 0 || (slash != NULL && unit_seconds(slash + 1) > 0);
}

static bool add_lost_metric(struct arena *arena, struct figure_changes *changes,
                            const struct entry_metric *old, const struct entry_metric *new)
{
    const struct series before = series_of(arena, old->launch_values);
    if (before.count == 0)
        return true;
    if (new != NULL && series_of(arena, new->launch_values).count > 0 &&
        (new->reason == NULL || old->reason != NULL))
        return false;
    APPEND(arena, changes,
           (struct figure_change){FIGURE_METRIC, old->name, before.median, NAN, VERDICT_UNDECIDED,
                                  arena_format(arena, "%s: the new side has lost this metric%s%s",
                                               old->name, new != NULL ? ": " : "",
                                               new != NULL ? new->reason : ""),
                                  .is_settled = true});
    return true;
}

/* The base says which way is better, so that a change cannot excuse itself. */
static void compare_metric(struct arena *arena, struct figure_changes *changes,
                           const struct entry_metric *old, const struct entry_metric *new,
                           const struct figure_rules *rules)
{
    const struct series before = series_of(arena, old->launch_values);
    const struct series after = series_of(arena, new->launch_values);
    const bool is_constant = before.min == before.max && after.min == after.max;
    struct figure_change change = {FIGURE_METRIC, old->name, before.median, after.median,
                                   .verdict = VERDICT_PASS};
    if (rules->skips_times && (!is_constant || is_time_or_rate(old->unit)))
        return;
    if (is_constant) {
        const bool is_known = smaller(before.count, after.count) >= MIN_STEADY_LAUNCHES;
        const double worsening =
            old->better == BETTER_LOWER    ? figure_growth(before.median, after.median)
            : old->better == BETTER_HIGHER ? figure_growth(after.median, before.median)
                                           : 0;
        if (worsening >= rules->threshold)
            change.verdict = is_known ? VERDICT_FAIL : VERDICT_UNDECIDED;
        else if (!is_known || before.median == after.median)
            return;
    } else if (old->better != BETTER_NEITHER) {
        test_noisy(arena, &change, before, after, old->better, rules->threshold, rules->design);
    } else {
        return;
    }
    change.text =
        arena_format(arena, "%s: %s → %s%s%s", old->name, figure_number(arena, change.base),
                     figure_number(arena, change.candidate), old->unit != NULL ? " " : "",
                     old->unit != NULL ? old->unit : "");
    APPEND(arena, changes, change);
}

/* The threshold is a share of the code's own data, which MPI's memory may dwarf. */
static void compare_memory(struct arena *arena, struct figure_changes *changes, struct pair pair,
                           const struct figure_rules *rules)
{
    const struct series whole = series_of(arena, pair.base->launch_memory_bytes);
    const double runtime_bytes = pair.base->runtime_memory_bytes;
    struct series before = series_of(arena, pair.base->launch_unmapped_bytes);
    struct series after = series_of(arena, pair.candidate->launch_unmapped_bytes);
    double min_bytes = MIN_MEMORY_BYTES;
    if (before.count == 0 || after.count == 0) {
        before = whole;
        after = series_of(arena, pair.candidate->launch_memory_bytes);
        min_bytes = fmax(min_bytes, MAPPED_NOISE * runtime_bytes);
    }
    const double growth = after.median - before.median;
    if (before.count == 0 || after.count == 0 || fabs(growth) < min_bytes)
        return;
    const double margin = fmax(min_bytes, rules->threshold * (whole.median - runtime_bytes));
    const double gap = growth > 0 ? after.min - before.max : before.min - after.max;
    const bool has_few = smaller(before.count, after.count) < MIN_STEADY_LAUNCHES;
    const bool has_few_launches =
        smaller(pair.base->launches, pair.candidate->launches) < MIN_STEADY_LAUNCHES;
    const bool is_clear = !has_few_launches && (!has_few || gap >= MIN_LONE_MEMORY_BYTES) &&
                          gap > CLEAR_GAP * (before.max - before.min + after.max - after.min);
    struct figure_change change = {FIGURE_MEMORY, NULL, before.median, after.median,
                                   .verdict = VERDICT_PASS};
    if (growth < margin || rules->crosses_machines) {
        if (gap <= 0)
            return;
    } else if (is_clear) {
        change.verdict = VERDICT_FAIL;
    } else {
        test_noisy(arena, &change, before, after, BETTER_LOWER, margin / before.median,
                   rules->design);
        change.looks_worse = true; /* its median does, which noise in memory seldom brings about */
        /* Only the first launches may have a profile. */
        change.is_settled = !has_few_launches && (before.count < pair.base->launches ||
                                                  after.count < pair.candidate->launches);
    }
    change.candidate += whole.median - change.base;
    change.base = whole.median;
    change.text = arena_format(arena, "peak memory: %s → %s", format_bytes(change.base).text,
                               format_bytes(change.candidate).text);
    APPEND(arena, changes, change);
}

struct figure_changes figure_changes_of(struct arena *arena, struct pair pair,
                                        const struct figure_rules *rules)
{
    struct figure_changes changes = {0};
    count_changes_add(arena, &changes, pair, rules);
    compare_memory(arena, &changes, pair, rules);
    FOR_EACH (const struct entry_metric, old, pair.base->metrics) {
        const struct entry_metric *const new =
            entry_metric_named(pair.candidate->metrics, old->name);
        if (!add_lost_metric(arena, &changes, old, new))
            compare_metric(arena, &changes, old, new, rules);
    }
    return changes;
}

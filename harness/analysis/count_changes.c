/* The calls and bytes of each MPI function, which most programs repeat exactly. */
#include "harness/analysis/figure_changes.h"

#include "harness/user/source.h"

#include <math.h>
#include <stdlib.h>

#define MIN_NAMED_EXPONENT 0.1 /* of the change in how a count grows with the ranks */
#define MIN_FAILING_EXPONENT 0.5

static const char *const UNITS[] = {[FIGURE_CALLS] = "calls", [FIGURE_BYTES] = "bytes"};

/* Over the profiled launches. A launch that never called the function counts 0. */
struct count {
    double min, max, median;
};

static struct count count_of(struct arena *arena, const struct entry *entry, const char *name,
                             enum figure_kind kind)
{
    struct count count = {INFINITY, 0, 0};
    struct numbers values = {0};
    FOR_EACH (const struct profiled_functions, calls, entry->launch_calls) {
        const struct profiled_function *const function =
            profile_function(&(struct profile){.calls = *calls}, name);
        const double value = function == NULL       ? 0
                             : kind == FIGURE_CALLS ? function->totals.calls
                                                    : function->totals.bytes;
        APPEND(arena, &values, value);
        count.min = fmin(count.min, value);
        count.max = fmax(count.max, value);
    }
    count.median = spread_of_list(values).median;
    return count;
}

static void add_names(struct arena *arena, struct texts *names, const struct entry *entry)
{
    FOR_EACH (const struct profiled_functions, calls, entry->launch_calls) {
        FOR_EACH (const struct profiled_function, function, *calls) {
            if (function->kind != CALL_POLL && texts_find(*names, function->name) < 0)
                APPEND(arena, names, function->name);
        }
    }
}

static int by_name(const void *left, const void *right)
{
    return strcmp(*(const char *const *)left, *(const char *const *)right);
}

static struct texts names_in(struct arena *arena, struct pair pair)
{
    struct texts names = {0};
    add_names(arena, &names, pair.base);
    add_names(arena, &names, pair.candidate);
    if (names.count > 0)
        qsort((void *)names.items, (size_t)names.count, sizeof *names.items, by_name);
    return names;
}

/* Such a program makes more calls when it gets faster. */
static bool runs_for_time(const struct entry *entry)
{
    const struct source *const source = entry->spec.params.source;
    return source != NULL && source->program != NULL && source->program->runs_for == RUNS_FOR_TIME;
}

/* Outside --against, a profile that needs a launch of its own is taken only once. */
static bool will_have_more_profiles(const struct entry *entry, enum design design)
{
    return entry->launches < MIN_STEADY_LAUNCHES &&
           (design != DESIGN_GROUPS || !entry->profile->has_own_launch);
}

/* What a program does after it has looked for messages depends on when they came. */
static bool probes_for_messages(const struct entry *entry)
{
    return profile_function(entry->profile, "MPI_Iprobe") != NULL ||
           profile_function(entry->profile, "MPI_Improbe") != NULL;
}

/* A count has grown. That fails, unless it could well be chance. */
static void judge_growth(struct arena *arena, struct figure_change *change, struct pair pair,
                         enum design design)
{
    change->verdict = VERDICT_UNDECIDED;
    if (will_have_more_profiles(pair.base, design) ||
        will_have_more_profiles(pair.candidate, design)) {
        change->is_settled = false;
        change->text = arena_format(arena, "%s, but it takes launches=%d to rule out chance",
                                    change->text, MIN_STEADY_LAUNCHES);
    } else if (pair.base->launch_calls.count < MIN_STEADY_LAUNCHES && change->base > 0 &&
               probes_for_messages(pair.base)) {
        change->text = arena_format(
            arena, "%s, but it probes for messages, so it takes --against to rule out chance",
            change->text);
    } else {
        change->verdict = VERDICT_FAIL;
    }
}

static void compare_count(struct arena *arena, struct figure_changes *changes, struct pair pair,
                          const char *name, enum figure_kind kind, const struct figure_rules *rules)
{
    const struct count before = count_of(arena, pair.base, name, kind);
    const struct count after = count_of(arena, pair.candidate, name, kind);
    /* Where the base has too few profiles to show that a count varies, the new side may show it. */
    const bool varies = before.min != before.max ||
                        (before.max > 0 && (runs_for_time(pair.base) ||
                                            (after.min != after.max && after.min <= before.max &&
                                             pair.base->launch_calls.count < MIN_STEADY_LAUNCHES)));
    if (varies || after.median == before.median)
        return;
    struct figure_change change = {kind,
                                   name,
                                   before.median,
                                   after.median,
                                   VERDICT_PASS,
                                   arena_format(arena, "%s: %s → %s %s", name,
                                                figure_number(arena, before.median),
                                                figure_number(arena, after.median), UNITS[kind]),
                                   .is_settled = true};
    if (figure_growth(before.max, after.min) >= rules->threshold)
        judge_growth(arena, &change, pair, rules->design);
    else if (figure_growth(before.max, after.median) >= rules->threshold)
        change.verdict = VERDICT_UNDECIDED;
    if (after.min != after.max)
        change.text =
            arena_format(arena, "%s, which varies between the new side's launches", change.text);
    APPEND(arena, changes, change);
}

void count_changes_add(struct arena *arena, struct figure_changes *changes, struct pair pair,
                       const struct figure_rules *rules)
{
    if (pair.base->profile == NULL)
        return;
    if (pair.candidate->profile == NULL) {
        const char *const why = pair.candidate->no_profile;
        APPEND(arena, changes,
               (struct figure_change){
                   FIGURE_PROFILE, NULL, NAN, NAN, VERDICT_UNDECIDED,
                   arena_format(arena, "the base has an MPI profile, and the new side has none%s%s",
                                why != NULL ? ": " : "", why != NULL ? why : ""),
                   .is_settled = true});
        return;
    }
    const struct texts names = names_in(arena, pair);
    FOR_EACH_POINTER (const char, name, names) {
        compare_count(arena, changes, pair, name, FIGURE_CALLS, rules);
        compare_count(arena, changes, pair, name, FIGURE_BYTES, rules);
    }
}

/* A count as a power of the ranks. */
struct power_law {
    double exponent;  /* NaN unless two cases have the count */
    double last_step; /* from the second largest case to the largest */
    bool is_absent, varies;
};

static struct power_law law_of(struct arena *arena, struct pairs sweep, bool of_base,
                               const char *name, enum figure_kind kind)
{
    struct power_law law = {.exponent = NAN};
    struct numbers x = {0};
    struct numbers y = {0};
    double previous = 0;
    FOR_EACH (const struct pair, pair, sweep) {
        const struct entry *const entry = of_base ? pair->base : pair->candidate;
        const struct count count = count_of(arena, entry, name, kind);
        law.varies |= count.min != count.max || runs_for_time(entry);
        law.last_step = count.median - previous;
        previous = count.median;
        if (count.median > 0) {
            APPEND(arena, &x, log((double)entry->spec.params.ranks));
            APPEND(arena, &y, log(count.median));
        }
    }
    law.is_absent = x.count == 0;
    if (x.count > 1)
        law.exponent = fit_line(x.items, y.items, x.count).slope;
    return law;
}

static const char *power_of_ranks(struct arena *arena, double exponent)
{
    return arena_format(arena, "ranks^%.1f", fabs(exponent) < 0.05 ? 0 : exponent);
}

static void compare_growth(struct arena *arena, struct figure_changes *changes, struct pairs sweep,
                           const char *name, enum figure_kind kind,
                           const struct figure_rules *rules)
{
    const struct power_law before = law_of(arena, sweep, true, name, kind);
    const struct power_law after = law_of(arena, sweep, false, name, kind);
    const double rise = after.exponent - before.exponent;
    const bool is_new = before.is_absent && kind == FIGURE_BYTES && isfinite(after.exponent);
    if (before.varies || after.varies || !(is_new || fabs(rise) >= MIN_NAMED_EXPONENT))
        return;
    struct figure_change change = {
        kind == FIGURE_CALLS ? FIGURE_CALLS_GROWTH : FIGURE_BYTES_GROWTH,
        name,
        before.exponent,
        after.exponent,
        VERDICT_PASS,
        arena_format(arena, "%s of %s grow as %s, and %s%s", UNITS[kind], name,
                     power_of_ranks(arena, after.exponent),
                     is_new ? "the base had none" : "grew as ",
                     is_new ? "" : power_of_ranks(arena, before.exponent)),
        .is_settled = true};
    /* Saving a fixed part also raises the exponent, but it makes no step larger. */
    if (rise >= MIN_FAILING_EXPONENT && after.last_step > 0 &&
        figure_growth(before.last_step, after.last_step) >= rules->threshold)
        judge_growth(arena, &change, sweep.items[sweep.count - 1], rules->design);
    APPEND(arena, changes, change);
}

static bool has_profiles(struct pair pair)
{
    return pair.base != NULL && pair.base->profile != NULL && pair.candidate != NULL &&
           pair.candidate->profile != NULL;
}

/* The label without the key that sets the ranks. An id would also have the keys that follow it. */
static const char *sweep_name(struct arena *arena, struct pair pair)
{
    const char *const label = arena_format(arena, " %s", pair.candidate->spec.label);
    const char *key = strstr(label, " ranks=");
    key = key != NULL ? key : strstr(label, " nodes=");
    return key == NULL
               ? label
               : arena_format(arena, "%.*s%s", (int)(key - label), label, strchrnul(key + 1, ' '));
}

static int by_ranks(const void *left, const void *right)
{
    const int64_t a = ((const struct pair *)left)->base->spec.params.ranks;
    const int64_t b = ((const struct pair *)right)->base->spec.params.ranks;
    return (a > b) - (a < b);
}

void growth_changes_add(struct arena *arena, struct figure_changes *changes, struct pair pair,
                        struct pairs all, const struct figure_rules *rules)
{
    if (!has_profiles(pair))
        return;
    const char *const sweep_of_pair = sweep_name(arena, pair);
    struct pairs sweep = {0};
    FOR_EACH (const struct pair, other, all) {
        struct arena scratch = {0};
        if (has_profiles(*other) && strcmp(sweep_name(&scratch, *other), sweep_of_pair) == 0)
            APPEND(arena, &sweep, *other);
        arena_release(&scratch);
    }
    if (sweep.count < 2)
        return;
    qsort(sweep.items, (size_t)sweep.count, sizeof *sweep.items, by_ranks);
    if (sweep.items[sweep.count - 1].base != pair.base)
        return;
    const struct texts names = names_in(arena, pair);
    FOR_EACH_POINTER (const char, name, names) {
        compare_growth(arena, changes, sweep, name, FIGURE_CALLS, rules);
        compare_growth(arena, changes, sweep, name, FIGURE_BYTES, rules);
    }
}

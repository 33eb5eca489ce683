#include "harness/analysis/comparison.h"

#include "common/numbers.h"
#include "harness/analysis/verdict.h"

#include <math.h>
#include <string.h>

bool case_verdict_fails(enum case_verdict verdict)
{
    return verdict == CASE_SLOWER || verdict == CASE_WORSE || verdict == CASE_FAILED ||
           verdict == CASE_VANISHED;
}

static bool set_verdict(struct compared_case *row, enum case_verdict verdict, const char *reason)
{
    row->verdict = verdict;
    row->reason = reason;
    row->is_settled = !case_is_tested(row);
    return true;
}

/* The verdict that needs no statistics; false if there is none. */
static bool judge_status(struct arena *arena, struct compared_case *row, struct pair pair)
{
    const struct entry *const candidate = pair.candidate;
    const enum status before = pair.base != NULL ? pair.base->status : STATUS_SKIPPED;
    if (candidate == NULL)
        return set_verdict(row, before == STATUS_SKIPPED ? CASE_SKIPPED : CASE_VANISHED,
                           "it is not in the new run");
    if (candidate->status == STATUS_FAILED)
        return set_verdict(row, CASE_FAILED, candidate->reason);
    if (candidate->status == STATUS_SKIPPED && before == STATUS_OK)
        return set_verdict(
            row, CASE_FAILED,
            arena_format(arena, "it was measured, and is now skipped: %s", candidate->reason));
    if (candidate->status == STATUS_SKIPPED)
        return set_verdict(row, CASE_SKIPPED, candidate->reason);
    if (candidate->missed_floors.count > 0)
        return set_verdict(row, entry_is_excused(candidate) ? CASE_UNDECIDED : CASE_FAILED,
                           candidate->missed_floors.items[0]);
    return before != STATUS_OK &&
           set_verdict(row, CASE_NEW,
                       before == STATUS_FAILED
                           ? arena_format(arena, "it failed in the base: %s", pair.base->reason)
                           : "the base has no figures for it");
}

/* False unless the two percentages mean different things. */
static bool judge_definitions(struct arena *arena, struct compared_case *row, struct pair pair,
                              const struct gate *gate)
{
    return time_test_is_by_percent(pair, gate->metric) &&
           strcmp(pair.base->peak->definition, pair.candidate->peak->definition) != 0 &&
           set_verdict(row, CASE_UNDECIDED,
                       arena_format(arena,
                                    "its peaks have different definitions, '%s' and '%s': store "
                                    "the base again, or compare by seconds",
                                    pair.base->peak->definition, pair.candidate->peak->definition));
}

static const char *why_undecided(struct arena *arena, const struct compared_case *row, int tests,
                                 const struct gate *gate, enum design design)
{
    const struct shift *const shift = &row->test.shift;
    if (design == DESIGN_SEQUENCE)
        return expm1(shift->high) < gate->tolerance && expm1(shift->estimate) < gate->threshold
                   ? NULL
                   : arena_format(
                         arena,
                         "a slowdown of %g%% is neither shown nor excluded: raise --time-limit",
                         100 * gate->threshold);
    if (shift->min_p * tests > design_level(design))
        return arena_format(arena,
                            "too few launches to decide: %d test%s need%s launches=%d on each side",
                            tests, tests > 1 ? "s" : "", tests > 1 ? "" : "s",
                            values_needed(design == DESIGN_PAIRS, tests, design_level(design)));
    return expm1(shift->high) < gate->tolerance
               ? NULL
               : arena_format(
                     arena, "its interval allows a slowdown of %g%%: use %s", 100 * gate->tolerance,
                     design == DESIGN_PAIRS ? "launches=auto" : "more launches, or run --against");
}

static void judge_shift(struct arena *arena, struct compared_case *row, int tests,
                        const struct gate *gate, enum design design)
{
    const struct shift *const shift = &row->test.shift;
    const bool is_significant = row->test.adjusted_p <= design_level(design);
    const bool looks_slower = expm1(shift->estimate) >= gate->threshold;
    const char *const doubt = why_undecided(arena, row, tests, gate, design);
    const bool is_faster = is_significant && expm1(-shift->estimate) >= gate->threshold;
    /* Sides that take turns meet the same disturbance, which may hide a slowdown but makes none. */
    if (is_significant && looks_slower && (design != DESIGN_GROUPS || !row->test.is_disturbed))
        set_verdict(row, CASE_SLOWER, NULL);
    else if (row->is_identical)
        set_verdict(row, looks_slower ? CASE_UNDECIDED : CASE_SAME,
                    looks_slower ? "the two builds are identical, but it looks slower: use more "
                                   "launches, or check its inputs"
                                 : "the two builds are identical");
    else if (row->test.is_disturbed)
        set_verdict(row, CASE_UNDECIDED, "another process held its cores");
    else if (doubt != NULL)
        set_verdict(row, CASE_UNDECIDED, doubt);
    else
        set_verdict(row, is_faster ? CASE_FASTER : CASE_SAME, NULL);
}

static struct pairs pair_cases(struct arena *arena, struct entries base, struct entries candidate)
{
    struct pairs pairs = {0};
    struct text_index ids = {0};
    for (int64_t i = 0; i < base.count + candidate.count; i++) {
        const struct entry *const entry =
            i < base.count ? base.items[i] : candidate.items[i - base.count];
        const int64_t place = index_add(arena, &ids, entry->spec.id);
        if (place == pairs.count)
            APPEND(arena, &pairs, (struct pair){0});
        *(i < base.count ? &pairs.items[place].base : &pairs.items[place].candidate) = entry;
    }
    return pairs;
}

static struct comparison_outcome outcome_of(struct arena *arena, struct compared_cases rows,
                                            int64_t compared)
{
    int failing = 0;
    int undecided = 0;
    FOR_EACH (const struct compared_case, row, rows) {
        failing += case_verdict_fails(row->verdict);
        undecided += row->verdict == CASE_UNDECIDED;
    }
    if (compared + failing + undecided == 0)
        return (struct comparison_outcome){
            VERDICT_FAIL, .conclusion = "the runs have no measured case in common"};
    return (struct comparison_outcome){
        failing > 0     ? VERDICT_FAIL
        : undecided > 0 ? VERDICT_UNDECIDED
                        : VERDICT_PASS,
        .conclusion = arena_format(arena, "%d of %lld cases fail, and %d are undecided", failing,
                                   (long long)rows.count, undecided)};
}

/* The new run may have faults of its own, beyond what its cases' changes show. */
static void conclude(struct arena *arena, struct comparison *comparison,
                     const struct summary *candidate, int64_t compared)
{
    const struct comparison_outcome outcome = outcome_of(arena, comparison->cases, compared);
    const struct judgement judgement = verdict_with(arena, candidate, &outcome);
    comparison->verdict = judgement.verdict;
    comparison->exit_status = verdict_exit_status(judgement.verdict);
    comparison->conclusion =
        judgement.verdict == outcome.verdict
            ? outcome.conclusion
            : arena_format(arena, "%s, but %s", outcome.conclusion, judgement.reasons.items[0]);
}

/* Times say nothing where the ranks took turns on the cores, but counts are still exact. */
static bool is_judged_by_counts(struct pair pair)
{
    return pair.base->profile != NULL && pair.candidate->profile != NULL &&
           warnings_find(pair.base->warnings, WARNING_OVERSUBSCRIBED) != NULL &&
           warnings_find(pair.candidate->warnings, WARNING_OVERSUBSCRIBED) != NULL;
}

static struct figure_rules rules_for(struct pair pair, const struct gate *gate, enum design design)
{
    const bool crosses_machines = time_test_is_by_percent(pair, gate->metric);
    return (struct figure_rules){gate->threshold, design,
                                 .skips_times = crosses_machines || is_judged_by_counts(pair),
                                 .crosses_machines = crosses_machines};
}

/* Corrects the tests of the times and of the noisy figures together. Returns their number. */
static int adjust_tests(struct arena *arena, struct compared_cases rows)
{
    struct LIST(double *) places = {0};
    FOR_EACH (struct compared_case, row, rows) {
        row->test.adjusted_p = row->test.shift.p;
        if (case_is_tested(row))
            APPEND(arena, &places, &row->test.adjusted_p);
        FOR_EACH (struct figure_change, change, row->changes) {
            if (change->awaits_test)
                APPEND(arena, &places, &change->p);
        }
    }
    double *const p = arena_allocate(arena, places.count + 1, sizeof *p);
    for (int64_t i = 0; i < places.count; i++)
        p[i] = *places.items[i];
    holm_adjust(p, (int)places.count);
    for (int64_t i = 0; i < places.count; i++)
        *places.items[i] = p[i];
    return (int)places.count;
}

/* The other figures can only make a verdict worse. */
static void judge_changes(struct compared_case *row, enum design design)
{
    figure_changes_settle(&row->changes, design,
                          design != DESIGN_GROUPS || !row->test.is_disturbed);
    FOR_EACH (const struct figure_change, change, row->changes) {
        if (change->verdict == VERDICT_PASS || case_verdict_fails(row->verdict))
            continue;
        if (change->verdict == VERDICT_FAIL) {
            set_verdict(row, CASE_WORSE, case_is_tested(row) ? NULL : row->reason);
        } else if (row->verdict == CASE_UNDECIDED) {
            row->is_settled &= change->is_settled;
        } else {
            set_verdict(row, CASE_UNDECIDED,
                        change->is_settled ? "a figure other than its time cannot be judged"
                                           : "a figure other than its time looks worse, and more "
                                             "launches would tell");
            row->is_settled = change->is_settled;
        }
    }
}

struct comparison comparison_of(struct arena *arena, const struct summary *base,
                                const struct summary *candidate, const struct gate *gate)
{
    const enum design design = design_of(&base->run, &candidate->run);
    struct comparison comparison = {.paired = design != DESIGN_GROUPS,
                                    .sequential = design == DESIGN_SEQUENCE,
                                    .threshold = 100 * gate->threshold,
                                    .tolerance = 100 * gate->tolerance,
                                    .differences = differences_of(arena, base, candidate)};
    const struct pairs pairs = pair_cases(arena, base->entries, candidate->entries);
    int64_t compared = 0;
    FOR_EACH (const struct pair, pair, pairs) {
        const struct case_spec *const spec =
            &(pair->candidate ? pair->candidate : pair->base)->spec;
        struct compared_case row = {spec->id, spec->label, .benchmark = spec->benchmark};
        if (!judge_status(arena, &row, *pair)) {
            compared++;
            FOR_EACH (const double, place, candidate->run.identical_cases)
                row.is_identical |=
                    comparison.paired && *place == (double)(pair->candidate - candidate->storage);
            if (is_judged_by_counts(*pair))
                set_verdict(&row, CASE_SAME, "its ranks share cores, so no time is judged");
            else if (!judge_definitions(arena, &row, *pair, gate))
                row.test = time_test_of(arena, *pair, gate->metric, design);
        }
        if (pair->base != NULL && entry_is_ok(pair->base) && pair->candidate != NULL &&
            entry_is_ok(pair->candidate)) {
            const struct figure_rules rules = rules_for(*pair, gate, design);
            row.changes = figure_changes_of(arena, *pair, &rules);
            growth_changes_add(arena, &row.changes, *pair, pairs, &rules);
        }
        APPEND(arena, &comparison.cases, row);
    }
    const int tests = adjust_tests(arena, comparison.cases);
    FOR_EACH (struct compared_case, row, comparison.cases) {
        if (case_is_tested(row))
            judge_shift(arena, row, tests, gate, design);
        judge_changes(row, design);
    }
    conclude(arena, &comparison, candidate, compared);
    return comparison;
}

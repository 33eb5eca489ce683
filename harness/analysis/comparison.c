#include "harness/analysis/comparison.h"

#include "common/numbers.h"
#include "harness/analysis/sequential_test.h"
#include "harness/analysis/verdict.h"

#include <math.h>
#include <string.h>

#define LEVEL 0.05
#define SEQUENTIAL_LEVEL 0.02 /* of both sides, so that a false `slower` has a chance of 1% */

/* How the launches of the two runs belong together. */
enum design { DESIGN_GROUPS, DESIGN_PAIRS, DESIGN_SEQUENCE };

const char *const METRIC_NAMES[] = {"seconds", "percent_of_peak", NULL};
const char *const CASE_VERDICT_NAMES[] = {"undecided", "same",    "faster", "slower", "failed",
                                          "vanished",  "skipped", "new",    NULL};

static const struct codec_field CHANGE_FIELDS[] = {{FIELD(struct change, percent)},
                                                   {FIELD(struct change, low)},
                                                   {FIELD(struct change, high)},
                                                   {0}};

static const struct codec_field TEST_FIELDS[] = {
    {FIELD_AS(struct case_test, metric, CODEC(ENUM_CODEC(METRIC_NAMES)))},
    {FIELD(struct case_test, base)},
    {FIELD_NAMED("new", struct case_test, candidate, &NUMBER_CODEC)},
    {FIELD_AS(struct case_test, change, CODEC(STRUCT_CODEC(struct change, CHANGE_FIELDS)))},
    {FIELD_NAMED("p", struct case_test, shift.p, &NUMBER_CODEC)},
    {FIELD_AS(struct case_test, launches, CODEC(LIST_CODEC(&INT_CODEC)))},
    {FIELD(struct case_test, unstable)},
    {FIELD(struct case_test, adjusted_p)},
    {0}};

static bool is_tested(const void *row)
{
    return case_is_tested(row);
}

static const struct codec_field CASE_FIELDS[] = {
    {FIELD(struct compared_case, id), .is_required = true},
    {FIELD(struct compared_case, label), .is_required = true},
    {FIELD(struct compared_case, benchmark), .is_required = true},
    {FIELDS_OF(struct compared_case, test, CODEC(STRUCT_CODEC(struct case_test, TEST_FIELDS))),
     .only_if = is_tested},
    {FIELD_AS(struct compared_case, verdict, CODEC(ENUM_CODEC(CASE_VERDICT_NAMES)))},
    {FIELD(struct compared_case, reason)},
    {0}};

static const struct codec_field COMPARISON_FIELDS[] = {
    {FIELD(struct comparison, paired)},
    {FIELD(struct comparison, sequential)},
    {FIELD(struct comparison, threshold)},
    {FIELD(struct comparison, tolerance)},
    {STRUCT_LIST(struct comparison, cases, CASE_FIELDS)},
    {FIELD_AS(struct comparison, differences, &DIFFERENCES_CODEC)},
    {FIELD_AS(struct comparison, verdict, &VERDICT_CODEC)},
    {FIELD(struct comparison, exit_status)},
    {FIELD(struct comparison, conclusion)},
    {0}};
const struct codec COMPARISON_CODEC = STRUCT_CODEC(struct comparison, COMPARISON_FIELDS);

/* One case in both runs. Either side may be NULL. */
struct pair {
    const struct entry *base, *candidate;
};
struct pairs LIST(struct pair);

bool case_verdict_fails(enum case_verdict verdict)
{
    return verdict == CASE_SLOWER || verdict == CASE_FAILED || verdict == CASE_VANISHED;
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
    return before != STATUS_OK && set_verdict(row, CASE_NEW, "the base has no figures for it");
}

/* A peak that our own code sets would slow down with the case, and so hide the slowdown. */
static bool is_by_percent(struct pair pair, const struct gate *gate)
{
    return gate->metric == METRIC_PERCENT_OF_PEAK && pair.base->peak != NULL &&
           pair.base->peak->source != PEAK_SELF && pair.candidate->peak != NULL &&
           pair.candidate->peak->source != PEAK_SELF;
}

/* False unless the two percentages mean different things. */
static bool judge_definitions(struct arena *arena, struct compared_case *row, struct pair pair,
                              const struct gate *gate)
{
    return is_by_percent(pair, gate) &&
           strcmp(pair.base->peak->definition, pair.candidate->peak->definition) != 0 &&
           set_verdict(row, CASE_UNDECIDED,
                       arena_format(arena,
                                    "its peaks have different definitions, '%s' and '%s': store "
                                    "the base again, or compare by seconds",
                                    pair.base->peak->definition, pair.candidate->peak->definition));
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

static struct case_test test_pair(struct arena *arena, struct pair pair, const struct gate *gate,
                                  enum design design)
{
    const bool by_percent = is_by_percent(pair, gate);
    struct case_test test = {
        .metric = by_percent ? METRIC_PERCENT_OF_PEAK : METRIC_SECONDS,
        .base = by_percent ? pair.base->percent.median : pair.base->seconds.median,
        .candidate = by_percent ? pair.candidate->percent.median : pair.candidate->seconds.median,
        .unstable = pair.base->unstable || pair.candidate->unstable,
        .is_disturbed = entry_is_disturbed(pair.base) || entry_is_disturbed(pair.candidate)};
    const struct numbers before = costs_of(arena, pair.base, test.metric);
    const struct numbers after = costs_of(arena, pair.candidate, test.metric);
    const struct numbers within = differences_of_pairs(arena, pair, test.metric);
    test.shift = design == DESIGN_SEQUENCE ? shift_of_sequence(within.items, (int)within.count)
                 : design == DESIGN_PAIRS  ? shift_of_pairs(within.items, (int)within.count)
                                           : shift_of_groups(before.items, (int)before.count,
                                                             after.items, (int)after.count);
    test.change =
        (struct change){percent_of_shift(test.shift.estimate), percent_of_shift(test.shift.low),
                        percent_of_shift(test.shift.high)};
    APPEND(arena, &test.launches, (int)before.count);
    APPEND(arena, &test.launches, (int)after.count);
    return test;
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
    if (shift->min_p * tests > LEVEL)
        return arena_format(arena,
                            "too few launches to decide: %d case%s need%s launches=%d on each side",
                            tests, tests > 1 ? "s" : "", tests > 1 ? "" : "s",
                            values_needed(design == DESIGN_PAIRS, tests, LEVEL));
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
    const bool is_sequence = design == DESIGN_SEQUENCE;
    const bool is_significant = row->test.adjusted_p <= (is_sequence ? SEQUENTIAL_LEVEL : LEVEL);
    const bool looks_slower = expm1(shift->estimate) >= gate->threshold;
    const char *const doubt = why_undecided(arena, row, tests, gate, design);
    /* A sequence stops as soon as it passes, so its gain need not stand out among all the cases. */
    const bool is_faster = (is_sequence ? shift->high < 0 : is_significant) &&
                           expm1(-shift->estimate) >= gate->threshold;
    /* Sides that take turns meet the same disturbance, which may hide a slowdown but makes none. */
    if (is_significant && looks_slower && (design != DESIGN_GROUPS || !row->test.is_disturbed))
        set_verdict(row, CASE_SLOWER, NULL);
    else if (row->is_identical)
        set_verdict(row, CASE_SAME, "the two builds are identical");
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
                                            int64_t tests)
{
    int failing = 0;
    int undecided = 0;
    FOR_EACH (const struct compared_case, row, rows) {
        failing += case_verdict_fails(row->verdict);
        undecided += row->verdict == CASE_UNDECIDED;
    }
    if (tests + failing + undecided == 0)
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
                     const struct summary *candidate, int64_t tests)
{
    const struct comparison_outcome outcome = outcome_of(arena, comparison->cases, tests);
    const struct judgement judgement = verdict_with(arena, candidate, &outcome);
    comparison->verdict = judgement.verdict;
    comparison->exit_status = verdict_exit_status(judgement.verdict);
    comparison->conclusion =
        judgement.verdict == outcome.verdict
            ? outcome.conclusion
            : arena_format(arena, "%s, but %s", outcome.conclusion, judgement.reasons.items[0]);
}

struct comparison comparison_of(struct arena *arena, const struct summary *base,
                                const struct summary *candidate, const struct gate *gate)
{
    const bool paired = base->run.pairing != NULL && candidate->run.pairing != NULL &&
                        strcmp(base->run.pairing, candidate->run.pairing) == 0;
    const enum design design = !paired                              ? DESIGN_GROUPS
                               : run_is_open_ended(&candidate->run) ? DESIGN_SEQUENCE
                                                                    : DESIGN_PAIRS;
    struct comparison comparison = {.paired = paired,
                                    .sequential = design == DESIGN_SEQUENCE,
                                    .threshold = 100 * gate->threshold,
                                    .tolerance = 100 * gate->tolerance,
                                    .differences = differences_of(arena, base, candidate)};
    const struct pairs pairs = pair_cases(arena, base->entries, candidate->entries);
    struct numbers p = {0};
    FOR_EACH (const struct pair, pair, pairs) {
        const struct case_spec *const spec =
            &(pair->candidate ? pair->candidate : pair->base)->spec;
        struct compared_case row = {spec->id, spec->label, .benchmark = spec->benchmark};
        if (!judge_status(arena, &row, *pair) && !judge_definitions(arena, &row, *pair, gate)) {
            row.test = test_pair(arena, *pair, gate, design);
            FOR_EACH (const double, place, candidate->run.identical_cases)
                row.is_identical |=
                    paired && *place == (double)(pair->candidate - candidate->storage);
            APPEND(arena, &p, row.test.shift.p);
        }
        APPEND(arena, &comparison.cases, row);
    }
    holm_adjust(p.items, (int)p.count);
    int64_t judged = 0;
    FOR_EACH (struct compared_case, row, comparison.cases) {
        if (case_is_tested(row) && judged < p.count) {
            row->test.adjusted_p = p.items[judged++];
            judge_shift(arena, row, (int)p.count, gate, design);
        }
    }
    conclude(arena, &comparison, candidate, p.count);
    return comparison;
}

#include "harness/analysis/comparison.h"

#include "common/memory.h"
#include "common/numbers.h"
#include "common/status.h"
#include "harness/analysis/differences.h"
#include "harness/analysis/rank_test.h"
#include "harness/records/stability.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define LEVEL 0.05

bool verdict_fails(const char *verdict)
{
    return strcmp(verdict, "slower") == 0 || strcmp(verdict, "failed") == 0 ||
           strcmp(verdict, "vanished") == 0;
}

static void set_verdict(json_t *row, const char *verdict, const char *reason)
{
    json_object_update_new(row, json_pack("{s:s, s:s?}", "verdict", verdict, "reason", reason));
}

/* The verdict that needs no statistics; false if there is none. */
static bool judge_status(json_t *row, const json_t *base, const json_t *candidate)
{
    struct error reason;
    error_set(&reason, "it was measured, and is now skipped: %s", entry_text(candidate, "reason"));
    if (candidate == NULL)
        set_verdict(row, entry_is(base, "status", "skipped") ? "skipped" : "vanished",
                    "it is not in the new run");
    else if (entry_is(candidate, "status", "failed"))
        set_verdict(row, "failed", entry_text(candidate, "reason"));
    else if (!entry_is_ok(candidate))
        set_verdict(row, entry_is_ok(base) ? "failed" : "skipped",
                    entry_is_ok(base) ? reason.text : entry_text(candidate, "reason"));
    else if (json_array_size(entry_get(candidate, "missed_floors")) > 0)
        set_verdict(row, "failed",
                    json_string_value(json_array_get(entry_get(candidate, "missed_floors"), 0)));
    else if (!entry_is_ok(base))
        set_verdict(row, "new", "the base has no figures for it");
    return entry_is_set(row, "verdict");
}

/* The logarithm of each launch's cost, so that a shift is a ratio. */
static double *costs_of(const json_t *entry, bool by_percent, int *count)
{
    const json_t *const values =
        entry_get(entry, by_percent ? "launch_percents" : "launch_seconds");
    *count = (int)json_array_size(values);
    double *const costs = allocate(*count, sizeof *costs);
    for (int i = 0; i < *count; i++)
        costs[i] =
            (by_percent ? -1 : 1) * log(json_number_value(json_array_get(values, (size_t)i)));
    return costs;
}

static json_t *change_json(double shift)
{
    return isfinite(shift) ? json_real(100 * expm1(shift)) : json_null();
}

static struct shift measure_shift(json_t *row, const json_t *base, const json_t *candidate,
                                  const struct gate *gate, bool paired)
{
    /* A peak that our own code sets would slow down with the case, and so hide the slowdown. */
    const bool by_percent = gate->by_percent && entry_is_set(base, "percent_of_peak") &&
                            entry_is_set(candidate, "percent_of_peak") &&
                            strcmp(entry_text(base, "peak.source"), "self") != 0 &&
                            strcmp(entry_text(candidate, "peak.source"), "self") != 0;
    const char *const path = by_percent ? "percent_of_peak" : "seconds.median";
    int counts[2];
    double *const before = costs_of(base, by_percent, &counts[0]);
    double *const after = costs_of(candidate, by_percent, &counts[1]);
    const struct shift shift =
        paired ? shift_of_pairs(before, after, (int)smaller(counts[0], counts[1]))
               : shift_of_groups(before, counts[0], after, counts[1]);
    free(before);
    free(after);
    json_object_update_new(
        row, json_pack("{s:s, s:f, s:f, s:{s:o, s:o, s:o}, s:f, s:[i, i]}", "metric",
                       by_percent ? "percent_of_peak" : "seconds", "base", entry_number(base, path),
                       "new", entry_number(candidate, path), "change", "percent",
                       change_json(shift.estimate), "low", change_json(shift.low), "high",
                       change_json(shift.high), "p", shift.p, "launches", counts[0], counts[1]));
    json_object_set_new(row, "unstable",
                        json_boolean(entry_is_unstable(base) || entry_is_unstable(candidate)));
    return shift;
}

static void judge_shift(json_t *row, const struct shift *shift, double adjusted_p, int tests,
                        const struct gate *gate, bool paired)
{
    struct error reason;
    json_object_set_new(row, "adjusted_p", json_real(adjusted_p));
    if (adjusted_p <= LEVEL && expm1(shift->estimate) >= gate->threshold) {
        set_verdict(row, "slower", NULL);
    } else if (shift->min_p * tests > LEVEL) {
        error_set(&reason, "too few launches to decide: %d case%s need%s launches=%d on each side",
                  tests, tests > 1 ? "s" : "", tests > 1 ? "" : "s",
                  values_needed(paired, tests, LEVEL));
        set_verdict(row, "undecided", reason.text);
    } else if (expm1(shift->high) >= gate->tolerance) {
        error_set(&reason, "its interval allows a slowdown of %g%%: use more launches%s",
                  100 * gate->tolerance, paired ? "" : ", or run --against");
        set_verdict(row, "undecided", reason.text);
    } else {
        set_verdict(row,
                    adjusted_p <= LEVEL && expm1(-shift->estimate) >= gate->threshold ? "faster"
                                                                                      : "same",
                    NULL);
    }
}

/* An object of id to [base, new], each of which may be null. */
static json_t *pair_cases(const struct summary *base, const struct summary *candidate)
{
    json_t *const pairs = json_object();
    for (size_t side = 0; side < 2; side++) {
        size_t index = 0;
        json_t *entry = NULL;
        json_array_foreach ((side == 0 ? base : candidate)->cases, index, entry) {
            if (json_object_get(pairs, entry_text(entry, "id")) == NULL)
                json_object_set_new(pairs, entry_text(entry, "id"), json_pack("[n, n]"));
            json_array_set(json_object_get(pairs, entry_text(entry, "id")), side, entry);
        }
    }
    return pairs;
}

static const json_t *side_of(const json_t *pair, size_t side)
{
    return json_is_null(json_array_get(pair, side)) ? NULL : json_array_get(pair, side);
}

static void conclude(json_t *comparison, int tests)
{
    const json_t *const rows = json_object_get(comparison, "cases");
    int failing = 0;
    int undecided = 0;
    for (size_t i = 0; i < json_array_size(rows); i++) {
        failing += verdict_fails(entry_text(json_array_get(rows, i), "verdict"));
        undecided += entry_is(json_array_get(rows, i), "verdict", "undecided");
    }
    const bool fails = failing > 0 || tests == 0;
    json_object_update_new(
        comparison, json_pack("{s:s, s:i, s:o}", "verdict",
                              fails           ? "fail"
                              : undecided > 0 ? "undecided"
                                              : "pass",
                              "exit_status",
                              fails           ? EXIT_FAILED
                              : undecided > 0 ? EXIT_UNDECIDED
                                              : EXIT_FINE,
                              "conclusion",
                              tests == 0 && failing == 0
                                  ? json_string("the runs have no measured case in common")
                                  : json_sprintf("%d of %zu cases fail, and %d are undecided",
                                                 failing, json_array_size(rows), undecided)));
}

json_t *comparison_of(const struct summary *base, const struct summary *candidate,
                      const struct gate *gate)
{
    const bool paired =
        entry_is_set(base->run, "pairing") &&
        json_equal(entry_get(base->run, "pairing"), entry_get(candidate->run, "pairing"));
    json_t *const pairs = pair_cases(base, candidate);
    json_t *const rows = json_array();
    json_t *const tested = json_array();
    struct shift *const shifts = allocate((int64_t)json_object_size(pairs) + 1, sizeof *shifts);
    double *const p = allocate((int64_t)json_object_size(pairs) + 1, sizeof *p);
    int tests = 0;
    const char *id = NULL;
    const json_t *pair = NULL;
    json_object_foreach (pairs, id, pair) {
        const json_t *const named = side_of(pair, side_of(pair, 1) != NULL);
        json_t *const row =
            json_pack("{s:s, s:s, s:s}", "id", id, "label", entry_text(named, "label"), "benchmark",
                      entry_text(named, "benchmark"));
        json_array_append_new(rows, row);
        if (judge_status(row, side_of(pair, 0), side_of(pair, 1)))
            continue;
        shifts[tests] = measure_shift(row, side_of(pair, 0), side_of(pair, 1), gate, paired);
        p[tests] = shifts[tests].p;
        json_array_insert(tested, (size_t)tests++, row);
    }
    holm_adjust(p, tests);
    for (int i = 0; i < tests; i++)
        judge_shift(json_array_get(tested, (size_t)i), &shifts[i], p[i], tests, gate, paired);
    json_t *const comparison =
        json_pack("{s:b, s:f, s:f, s:o, s:o}", "paired", paired, "threshold", 100 * gate->threshold,
                  "tolerance", 100 * gate->tolerance, "cases", rows, "differences",
                  differences_of(base, candidate));
    conclude(comparison, tests);
    free(p);
    free(shifts);
    json_decref(tested);
    json_decref(pairs);
    return comparison;
}

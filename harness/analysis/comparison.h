/* Two stored runs, case by case. docs/ci.md has the rules and the fields. */
#ifndef HARNESS_ANALYSIS_COMPARISON_H
#define HARNESS_ANALYSIS_COMPARISON_H

#include "harness/analysis/differences.h"
#include "harness/analysis/figure_changes.h"
#include "harness/analysis/time_test.h"

struct gate {
    enum compared_quantity metric;
    double threshold; /* the least slowdown that fails, as a share */
    double tolerance; /* the largest slowdown that a pass may leave possible */
};

enum case_verdict {
    CASE_UNDECIDED,
    CASE_SAME,
    CASE_FASTER,
    CASE_SLOWER,
    CASE_FAILED,
    CASE_VANISHED,
    CASE_SKIPPED,
    CASE_NEW,
    CASE_WORSE, /* in a count, in memory or in a metric */
};

/* By value, as the files spell them. */
extern const char *const METRIC_NAMES[], *const CASE_VERDICT_NAMES[];

struct compared_case {
    const char *id, *label, *benchmark;
    enum case_verdict verdict;
    const char *reason;    /* may be NULL */
    bool is_settled;       /* more launches cannot change the verdict, even if it is undecided */
    bool is_identical;     /* the two sides ran copies of one build */
    struct case_test test; /* zero unless both runs measured it, and its time is judged */
    struct figure_changes changes;
};

struct comparison {
    bool paired;
    bool sequential;             /* its launches went on until its cases were decided */
    double threshold, tolerance; /* in percent */
    struct compared_cases LIST(struct compared_case) cases;
    struct differences differences;
    enum verdict verdict;
    int exit_status;
    const char *conclusion;
};

extern const struct codec COMPARISON_CODEC;

/* The result points into both summaries. */
struct comparison comparison_of(struct arena *arena, const struct summary *base,
                                const struct summary *candidate, const struct gate *gate);

static inline bool case_is_tested(const struct compared_case *row)
{
    return row->test.launches.count > 0;
}

bool case_verdict_fails(enum case_verdict verdict);

#endif

/* Where each case's time stepped, over a series of stored runs. docs/ci.md has the fields. */
#ifndef HARNESS_ANALYSIS_HISTORY_H
#define HARNESS_ANALYSIS_HISTORY_H

#include "harness/analysis/differences.h"

struct history_time {
    int64_t number; /* of the case, in the order in which the history met them */
    const char *label;
    const char *failure; /* why it failed or missed a floor; or NULL */
    bool is_skipped;     /* and then `failure` is why */
    double seconds;      /* NaN where it has none */
    double noise;        /* the standard error of its logarithm */
};

/* Of a run, only what a history needs, so that a thousand of them fit in memory. */
struct history_run {
    int number; /* from 1, oldest first */
    const char *folder, *started;
    struct named_texts tags, facts;
    struct history_times LIST(struct history_time) times;
};

struct step {
    double ratio, seconds_before, seconds_after;
    const struct history_run *last_before, *first_after;
    struct differences differences;
};

/* Of a case that has failed in every run since `first_bad`. */
struct lasting_failure {
    const char *reason;
    const struct history_run *last_good, *first_bad; /* the first may be NULL */
};

struct case_history {
    const char *id, *label;
    bool still_slower;
    struct lasting_failure *failure; /* NULL unless it fails now */
    struct steps LIST(struct step) steps;
    struct numbers seconds; /* in each run; NaN where it has no time */
};

/* It starts zeroed. */
struct history {
    enum verdict verdict;
    const char *reason;            /* of a verdict that no one case explains; or NULL */
    int still_slower, now_failing; /* of its cases */
    struct history_runs LIST(struct history_run) runs;
    struct case_histories LIST(struct case_history) cases;
    struct text_index ids;
};

/* For writing only. */
extern const struct codec HISTORY_CODEC;

/* Takes the runs in any order, and copies what it needs. */
void history_add(struct arena *arena, struct history *history, const struct summary *summary,
                 const char *folder);
/* After the last run: orders them by their start, unless one has none, and finds each case's
 * steps and the verdict. */
void history_find_steps(struct arena *arena, struct history *history);
/* The number of cases that have a step. */
int64_t history_stepped(const struct history *history);

#endif

/* What changed between two runs of a user's code besides its time: the calls and bytes of its MPI
 * functions, its peak memory and its metrics. docs/ci.md has the rules. */
#ifndef HARNESS_ANALYSIS_FIGURE_CHANGES_H
#define HARNESS_ANALYSIS_FIGURE_CHANGES_H

#include "harness/analysis/design.h"

enum figure_kind {
    FIGURE_CALLS,
    FIGURE_BYTES,
    FIGURE_CALLS_GROWTH, /* these two are exponents of the ranks */
    FIGURE_BYTES_GROWTH,
    FIGURE_MEMORY,
    FIGURE_METRIC,
    FIGURE_PROFILE, /* as a whole, where the new side has lost it */
};

struct figure_change {
    enum figure_kind kind;
    const char *name;       /* of the function or the metric; else NULL */
    double base, candidate; /* NaN where a side has none */
    enum verdict verdict;
    const char *text; /* such as "MPI_Allreduce: 298 → 447 calls" */
    bool is_settled;  /* more launches cannot change the verdict */
    /* Of a noisy figure, until figure_changes_settle. */
    bool awaits_test, looks_worse;
    double p;
};
struct figure_changes LIST(struct figure_change);

struct figure_rules {
    double threshold; /* as a share */
    enum design design;
    bool skips_times;      /* metrics that are noisy, or are times or rates */
    bool crosses_machines; /* so memory is only listed */
};

/* Both entries are ok. */
struct figure_changes figure_changes_of(struct arena *arena, struct pair pair,
                                        const struct figure_rules *rules);
/* Where the pair has the most ranks of those in `all` that differ only in their ranks, appends how
 * the growth of their counts has changed. */
void growth_changes_add(struct arena *arena, struct figure_changes *changes, struct pair pair,
                        struct pairs all, const struct figure_rules *rules);
/* Call this once each `p` that awaits its test is adjusted for the number of tests. It drops the
 * changes that may be noise. Unless `trusts_tests`, a test fails nothing. */
void figure_changes_settle(struct figure_changes *changes, enum design design, bool trusts_tests);

/* The rest is shared by the files that find the changes. */

#define MIN_STEADY_LAUNCHES 3 /* that must agree before a figure is taken to have no noise */

/* By which share `after` is above `before`; infinite above zero. It forgives rounding. */
double figure_growth(double before, double after);
/* Every digit of a count, and six of anything else. */
const char *figure_number(struct arena *arena, double value);
/* Appends the changes of the profile. */
void count_changes_add(struct arena *arena, struct figure_changes *changes, struct pair pair,
                       const struct figure_rules *rules);

#endif

/* Two stored runs, case by case. docs/ci.md has the rules and the fields. */
#ifndef HARNESS_ANALYSIS_COMPARISON_H
#define HARNESS_ANALYSIS_COMPARISON_H

#include "harness/records/summary.h"

struct gate {
    bool by_percent;  /* compare percent of peak instead of time */
    double threshold; /* the least slowdown that fails, as a share */
    double tolerance; /* the largest slowdown that a pass may leave possible */
};

json_t *comparison_of(const struct summary *base, const struct summary *candidate,
                      const struct gate *gate);
/* Whether a case with this verdict fails the gate. */
bool verdict_fails(const char *verdict);

#endif

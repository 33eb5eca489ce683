/* Two stored runs, case by case. docs/ci.md has the rules and the fields. */
#ifndef HARNESS_ANALYSIS_COMPARISON_H
#define HARNESS_ANALYSIS_COMPARISON_H

#include "harness/records/summary.h"

#include <stdio.h>

struct gate {
    bool by_percent;  /* of peak, in place of time */
    double threshold; /* the least slowdown that fails, as a share */
    double tolerance; /* the most that a pass may hide */
};

json_t *comparison_of(const struct summary *base, const struct summary *candidate,
                      const struct gate *gate);
/* Whether a case with this verdict fails the gate. */
bool verdict_fails(const char *verdict);

/* What differs between the two runs' machines, builds and peaks: name, base and new of each. */
json_t *differences_of(const struct summary *base, const struct summary *candidate);

void comparison_print_table(FILE *out, const json_t *comparison);
void comparison_print_markdown(FILE *out, const json_t *comparison);
void comparison_print_junit(FILE *out, const json_t *comparison);

#endif

/* Judges each node, memory domain or core against its peers. */
#ifndef BENCHMARKS_PEAK_PARTS_H
#define BENCHMARKS_PEAK_PARTS_H

#include "harness/api/benchmark.h"

/* In the order of SCOPES. */
enum scope { SCOPE_NODE, SCOPE_NUMA, SCOPE_CORE };
extern const char *const SCOPES[];

/* Refuses a rank that lies in several of the case's parts. */
bool parts_hold_rank(const struct context *context, struct error *error);
/* Collective: keeps each part's rate, from each rank's amount and seconds, and judges them. */
void parts_judge(const struct context *context, double amount, const char *unit, double seconds,
                 struct findings *findings);

#endif

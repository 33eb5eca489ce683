/* From a case's keys to its job plan. */
#ifndef HARNESS_CASES_PLANNING_H
#define HARNESS_CASES_PLANNING_H

#include "harness/api/benchmark.h"

/* Resolves all of a case's keys, and plans its jobs with the benchmark's help. The error is the
 * reason to skip the case. */
bool plan_case(struct arena *arena, const struct benchmark *benchmark, const struct site *site,
               struct params *params, struct job_plan *plan, struct error *error);
/* Has the benchmark state its needs and settle its own keys for a case that is not to be run, such
 * as a stored one. Nothing is placed or refused. */
struct job_plan plan_without_site(struct arena *arena, const struct benchmark *benchmark,
                                  struct params *params);
/* The policy of a case that does not give `bind`. */
enum bind_policy plan_default_binding(const struct job_plan *plan);
/* The key's default for this case. For `bind`, that follows from the benchmark's plan. */
struct value case_default(const struct benchmark *benchmark, const struct parameter *key,
                          const struct params *params);

struct testbed_plan;
/* What the testbed must build for a planned case, or NULL if that is past its limits. */
struct testbed_plan *plan_testbed(struct arena *arena, const struct params *params,
                                  const struct job_plan *plan, struct error *error);

#endif

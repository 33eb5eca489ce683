/* Sweeps expanded into cases, each with every key resolved and its job planned. */
#ifndef HARNESS_CASES_CASES_H
#define HARNESS_CASES_CASES_H

#include "harness/cases/case.h"
#include "harness/cases/grammar.h"
#include "harness/cases/planning.h"

struct planned_case {
    struct case_spec spec;
    const struct benchmark *benchmark;
    const char *refusal; /* why it is skipped without a launch, or NULL */
    struct job_plan plan;
};
struct cases LIST(struct planned_case);

/* A case that comes up twice is kept once. */
bool cases_expand(struct arena *arena, struct sweeps sweeps, const struct site *site,
                  struct cases *cases, struct error *error);

/* Spells the label from the names of the keys that were given, or the id if `given` is NULL. The
 * label of an imported case is its id too. */
const char *case_spell(struct arena *arena, const struct planned_case *item,
                       const struct texts *given);

/* Whether it runs a user's program, and not a benchmark inside the workers. */
bool case_is_program(const struct planned_case *item);

#endif

/* Sweeps expanded into cases, each with every key resolved. */
#ifndef HARNESS_CASES_CASES_H
#define HARNESS_CASES_CASES_H

#include "harness/cases/grammar.h"
#include "harness/cases/shape.h"

struct benchmark_case {
    const struct benchmark *benchmark;
    json_t *params;
    char *id;      /* every key that changes the work */
    char *label;   /* only those that the user gave; it pastes back too */
    char *refusal; /* why it is skipped without a launch, or NULL */
    struct shape shape;
};

struct cases {
    struct benchmark_case *items;
    int64_t count;
};

/* A case that comes up twice is kept once. */
bool cases_expand(const struct sweeps *sweeps, const struct site *site, struct cases *cases,
                  struct error *error);
void cases_release(struct cases *cases);

/* Whether it runs a user's program, and not a benchmark inside the workers. */
bool case_is_program(const struct benchmark_case *item);

/* id, label, benchmark and params, as run.json and the workers' orders hold them. */
json_t *case_json(const struct benchmark_case *item);

#endif

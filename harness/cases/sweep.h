/* A sweep is one line of a suite: a benchmark, and a list of values for some of its keys. */
#ifndef HARNESS_CASES_SWEEP_H
#define HARNESS_CASES_SWEEP_H

#include "harness/api/benchmark.h"

#define MAX_CASES 100000

struct swept_key {
    const struct parameter *key;
    const char *variable; /* the NAME of env.NAME; NULL for any other key */
    struct values values;
};

struct sweep {
    const struct benchmark *benchmark;
    struct swept_keys LIST(struct swept_key) given; /* in the order in which they came */
    const char *origin; /* "file:line: ", or empty on the command line */
};
struct sweeps LIST(struct sweep);

/* The values that the line gives a key; none if it does not name the key. */
struct values sweep_values(const struct sweep *sweep, const char *name);
/* Replaces a key's values, or appends the key. */
void sweep_set(struct arena *arena, struct sweep *sweep, struct swept_key given);
/* Parses a list such as `tcp,[rc,sm]` for the key env.NAME. Brackets keep a value with commas
 * together. The name is not copied. */
bool sweep_set_variable(struct arena *arena, struct sweep *sweep, const char *name,
                        const char *text, struct error *error);
/* Whether each key that the line gives has one of the line's values in `params`. */
bool sweep_selects(const struct sweep *sweep, const struct params *params);
/* A range that ends in `all` counts as one value here. */
double sweep_case_count(const struct sweep *sweep);

/* These two need no site, so they can be asked before the nodes are surveyed. The second fails if
 * there are more than MAX_CASES. */
bool sweeps_have_native_case(struct sweeps sweeps);
bool sweeps_check_count(struct sweeps sweeps, struct error *error);

#endif

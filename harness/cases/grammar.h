/* The one grammar: a command line, a suite's line and a case's id are `BENCHMARK key=values ...`.
 */
#ifndef HARNESS_CASES_GRAMMAR_H
#define HARNESS_CASES_GRAMMAR_H

#include "harness/api/benchmark.h"

#define MAX_CASES 100000

/* One line, not yet expanded. */
struct sweep {
    const struct benchmark *benchmark;
    json_t *values; /* each key given, to its array of values */
    char *origin;   /* "file:line: ", or empty on the command line */
};

struct sweeps {
    struct sweep *items;
    int64_t count;
};

/* Parses what follows `run`: a suite, a file or a benchmark, then settings. */
bool sweeps_from_arguments(const struct catalog *catalog, char *const *arguments, int count,
                           struct sweeps *sweeps, struct error *error);
/* Appends the lines of a suite. Changes the text. */
bool sweeps_from_text(const struct catalog *catalog, char *text, const char *file_name,
                      struct sweeps *sweeps, struct error *error);
/* A sweep for each benchmark that is a key of `names`, with these settings. Changes the words. */
bool sweeps_from_settings(const struct catalog *catalog, json_t *names, char *const *words,
                          struct sweeps *sweeps, struct error *error);
/* For a command with keys of its own, each with one value. The table ends with a NULL name. Keys
 * that are not given get their defaults. NULL on failure. */
json_t *settings_parse(const struct parameter *keys, char *const *arguments, int count,
                       struct error *error);
double sweep_case_count(const struct sweep *sweep);
void sweeps_release(struct sweeps *sweeps);

#endif

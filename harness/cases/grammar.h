/* The one grammar: a command line, a suite's line and a case's id are `BENCHMARK key=values ...`.
 */
#ifndef HARNESS_CASES_GRAMMAR_H
#define HARNESS_CASES_GRAMMAR_H

#include "harness/api/catalog.h"
#include "harness/cases/sweep.h"

/* Parses what follows `run`: a suite, a file or a benchmark, then settings. */
bool sweeps_from_arguments(struct arena *arena, const struct catalog *catalog,
                           char *const *arguments, int count, struct sweeps *sweeps,
                           struct error *error);
/* Appends the lines of a suite. */
bool sweeps_from_text(struct arena *arena, const struct catalog *catalog, const char *text,
                      const char *file_name, struct sweeps *sweeps, struct error *error);
/* A sweep for each of the names that is a benchmark's, with settings such as "n=64,128". */
bool sweeps_from_settings(struct arena *arena, const struct catalog *catalog, struct texts names,
                          struct texts settings, struct sweeps *sweeps, struct error *error);
/* For a command with keys of its own, each with one value; read them with param_text and the like.
 * Keys that are not given get their defaults. */
bool settings_parse(struct arena *arena, const struct parameter *keys, char *const *arguments,
                    int count, struct params *params, struct error *error);

#endif

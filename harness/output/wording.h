/* Names cases in words, for legends and LaTeX tables: "full multigrid, 2 ranks". */
#ifndef HARNESS_OUTPUT_WORDING_H
#define HARNESS_OUTPUT_WORDING_H

#include "common/quantity.h"
#include "harness/api/benchmark.h"

/* As format_seconds, but with a µ. */
struct short_text typeset_seconds(double seconds);
/* The power of 1000 in which to show values up to `highest`, and its name: 1e9 and "GB/s". The unit
 * of times is "s". */
double typeset_scale(double highest, const char *unit, struct short_text *name);

/* The caller frees each of the following texts. */

/* One key with its value, which is given as a user would type it. */
char *wording_of_setting(const struct benchmark *benchmark, const char *key, const char *value);
/* An entry's size, and the settings that tell it from the other cases of its run. */
char *wording_of_case(const struct catalog *catalog, const json_t *entry);
/* The same after the entry's run and benchmark, and before any basis but `measured`. */
char *wording_of_entry(const struct catalog *catalog, const json_t *entry);
/* The same setting in short, as `key=value` or as a bare choice. */
char *wording_as_typed(const struct benchmark *benchmark, const char *key, const char *value);

#endif

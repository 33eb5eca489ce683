/* Names cases in words, for legends and LaTeX tables: "full multigrid, 2 ranks". */
#ifndef HARNESS_OUTPUT_WORDING_H
#define HARNESS_OUTPUT_WORDING_H

#include "common/quantity.h"
#include "harness/records/entry.h"

/* As format_seconds, but with a µ. */
struct short_text typeset_seconds(double seconds);
/* The power of 1000 in which to show values up to `highest`, and its name: 1e9 and "GB/s". The unit
 * of times is "s". */
double typeset_scale(double highest, const char *unit, struct short_text *name);

/* One key with its value, which is given as a user would type it. */
const char *wording_of_setting(struct arena *arena, const struct benchmark *benchmark,
                               const char *key, const char *value);
/* The same setting in short, as `key=value` or as a bare choice. */
const char *wording_as_typed(struct arena *arena, const struct benchmark *benchmark,
                             const char *key, const char *value);
/* The keys that give an entry its size, with their values: n and "256". */
struct named_texts wording_sizes(struct arena *arena, const struct benchmark *benchmark,
                                 const struct entry *entry);
/* What follows the executable in a bare command; else empty. */
const char *wording_of_arguments(struct arena *arena, const struct entry *entry);
/* An entry's size, and the settings that tell it from the other cases of its run. */
const char *wording_of_case(struct arena *arena, const struct catalog *catalog,
                            const struct entry *entry);
/* The same after the entry's run and benchmark, and before any basis but `measured`. */
const char *wording_of_entry(struct arena *arena, const struct catalog *catalog,
                             const struct entry *entry);

#endif

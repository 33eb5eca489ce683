/* The keys of a benchmark: its own, and those that every benchmark takes. */
#ifndef HARNESS_CASES_KEYS_H
#define HARNESS_CASES_KEYS_H

#include "harness/api/benchmark.h"

/* Its own keys, then those that every benchmark takes. NULL past the last. */
const struct parameter *benchmark_parameter(const struct benchmark *benchmark, int index);
const struct parameter *benchmark_parameter_named(const struct benchmark *benchmark,
                                                  const char *name);
/* A new object with every key of the benchmark: the value in `stored`, which may be NULL, or else
 * the default. A run stored by an earlier release lacks the keys that were added since. */
json_t *benchmark_params(const struct benchmark *benchmark, const json_t *stored);

#endif

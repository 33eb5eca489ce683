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
/* A key's default for a case with these keys; or JSON's null. The caller releases it. */
json_t *benchmark_default(const struct benchmark *benchmark, const struct parameter *key,
                          const json_t *params);

/* The choices of the key `bind`, in the order of enum bind_policy. */
extern const char *const BIND_POLICIES[];

#endif

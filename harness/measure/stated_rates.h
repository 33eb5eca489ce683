/* Converts the rates that the user states, `stated_peak` and `min_rate`, to a case's own unit. */
#ifndef HARNESS_MEASURE_STATED_RATES_H
#define HARNESS_MEASURE_STATED_RATES_H

#include "harness/api/benchmark.h"

/* Adds to the record each one that was given in another unit, converted through the work's least
 * bytes or flops. Fails if the work has no such count. */
bool stated_rates_convert(const json_t *params, const struct work *work, json_t *record,
                          struct error *error);

#endif

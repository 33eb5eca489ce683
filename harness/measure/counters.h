/* Counters around the timed part, on every thread of a rank. Events that the hardware cannot hold
 * at once form groups that take turns, a whole sample each, so nothing is extrapolated. */
#ifndef HARNESS_MEASURE_COUNTERS_H
#define HARNESS_MEASURE_COUNTERS_H

#include "harness/measure/events.h"

#include <jansson.h>
#include <stdint.h>

struct counters;

/* `names` is the value of the key `counters`. An event that cannot be counted keeps a reason. */
struct counters *counters_open(const char *names, int threads);
void counters_close(struct counters *counters);

/* The least number of samples in which every event gets a turn. */
int counters_groups(const struct counters *counters);
void counters_start(struct counters *counters, int64_t sample);
void counters_stop(struct counters *counters, double operations);

int counters_count(const struct counters *counters);
const char *counters_name(const struct counters *counters, int index);
/* For one operation, summed over this rank's threads. Fails with the reason. */
bool counters_value(const struct counters *counters, int index, double *value, struct error *error);

/* Ratios such as instructions per cycle, from an object of counters, where their events exist. */
json_t *counters_derive(const json_t *values, double seconds);

#endif

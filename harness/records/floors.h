/* Holds a case to its floors: `min_percent`, `min_rate` and `max_seconds`. */
#ifndef HARNESS_RECORDS_FLOORS_H
#define HARNESS_RECORDS_FLOORS_H

#include <jansson.h>

/* The value of `stated_peak` or `min_rate` in the unit of the case's rate; 0 if it was not given.
 * `record` is one of the entry's launches. */
double stated_rate(const json_t *entry, const json_t *record, const char *key);
/* Adds the floors that the entry misses to its `missed_floors`. A skipped case misses all of them.
 */
void floors_check(json_t *entry, const json_t *record);

#endif

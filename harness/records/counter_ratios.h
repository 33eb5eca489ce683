/* The figures that follow from a case's counters, such as instructions per cycle. */
#ifndef HARNESS_RECORDS_COUNTER_RATIOS_H
#define HARNESS_RECORDS_COUNTER_RATIOS_H

#include <jansson.h>

/* Returns those whose events were counted. The arguments are objects by event: its count for one
 * operation, its count for one second, and its domain. Old runs have only the first, and then the
 * time of one operation, `seconds`, stands in. */
json_t *counter_ratios(const json_t *counts, const json_t *per_second, const json_t *domains,
                       double seconds);

#endif

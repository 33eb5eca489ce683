/* Where the time of one operation went. */
#ifndef HARNESS_RECORDS_TIME_SPLIT_H
#define HARNESS_RECORDS_TIME_SPLIT_H

#include <jansson.h>
#include <stdbool.h>

enum { TIME_SPLIT_PARTS = 4 };

/* The members of a split: bound, computing, exchanging and waiting. */
extern const char *const TIME_SPLIT_NAMES[TIME_SPLIT_PARTS];

/* Splits a measured entry's median time into seconds that add up to it: the bound, computing and
 * exchanging beyond the bound, and waiting for slower ranks. NULL if it has no breakdown or peak.
 */
json_t *time_split_of(const json_t *entry);
/* A run of release 0.1.0 cannot tell waiting for a rank from waiting for a message. */
bool time_split_counts_transit_as_waiting(const json_t *entry);

#endif

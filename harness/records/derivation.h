/* The steps by which aggregate.c derives an entry from its records. */
#ifndef HARNESS_RECORDS_DERIVATION_H
#define HARNESS_RECORDS_DERIVATION_H

#include "harness/records/entry.h"

/* Ratios such as instructions per cycle, where their events were counted. `seconds` is the time of
 * one operation. */
struct named_numbers counter_ratios(struct arena *arena, struct event_counts counts,
                                    double seconds);
/* NULL if the measured entry has no breakdown or no peak. */
struct time_split *time_split_of(struct arena *arena, const struct entry *entry);
/* Fills in the efficiencies, the parts and the calls' `link_seconds`. `paths` may be NULL. */
void profile_split(struct profile *profile, const struct mpi_paths *paths);
/* The split profile of the typical launch, or else of the first that has one; or NULL. */
struct profile *profile_of(struct arena *arena, struct launch_records launches,
                           const struct record *typical);
struct launch_calls launch_calls_of(struct arena *arena, struct launch_records launches);
/* The efficiencies of an entry's profile, as metrics that range over the profiled launches. */
struct entry_metrics efficiencies_of(struct arena *arena, const struct profile *profile,
                                     struct launch_records launches);
/* Holds the entry to `min_percent`, `min_rate` and `max_seconds`. A skipped case misses them all.
 * `record` is one of its launches. */
void floors_check(struct arena *arena, struct entry *entry, const struct record *record);

#endif

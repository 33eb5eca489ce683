/* Takes hosts, users and paths out of a run, for blind review. */
#ifndef HARNESS_OUTPUT_EXPORT_ANONYMOUS_H
#define HARNESS_OUTPUT_EXPORT_ANONYMOUS_H

#include "harness/api/benchmark.h"
#include "harness/records/summary.h"

/* Returns the aliases for its names, for anonymous_record. */
json_t *anonymous_summary(const struct catalog *catalog, const struct summary *summary);
/* A line of samples.jsonl. */
void anonymous_record(const json_t *aliases, json_t *record);

#endif

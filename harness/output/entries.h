/* Selecting, grouping and naming the entries of a summary. */
#ifndef HARNESS_OUTPUT_ENTRIES_H
#define HARNESS_OUTPUT_ENTRIES_H

#include "harness/api/benchmark.h"

/* A new array of the benchmark's measured entries that have the member `path`. They are copies
 * whose `params` have every key, as the benchmark's functions expect. Adds the number of its failed
 * and skipped entries to *left_out, unless that is NULL. */
json_t *entries_with(const json_t *entries, const struct benchmark *benchmark, const char *path,
                     int *left_out);
/* An entry's label, after the name of its run where several are overlaid. The caller frees it. */
char *entry_title(const json_t *entry);
/* The index of an entry's benchmark in the catalog, which chooses its colour. */
int entry_series(const struct catalog *catalog, const json_t *entry);

#endif

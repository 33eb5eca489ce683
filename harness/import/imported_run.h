/* Turns rows (see rows.h) into the cases and records of a run. */
#ifndef HARNESS_IMPORT_IMPORTED_RUN_H
#define HARNESS_IMPORT_IMPORTED_RUN_H

#include "harness/api/benchmark.h"

/* Appends to the two arrays. Rows of one case become its launches. `settings` are keys, as texts,
 * that the files do not give. Adds a benchmark to the catalog for rows that match none of ours. */
bool imported_run_build(const struct catalog *catalog, json_t *rows, const json_t *settings,
                        json_t *cases, json_t *records, struct error *error);

/* `headroom import FILE ... [key=value ...] [--out DIR]` */
int command_import(const struct catalog *catalog, int count, char **arguments);

#endif

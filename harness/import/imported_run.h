/* Turns rows into the cases and records of a run. */
#ifndef HARNESS_IMPORT_IMPORTED_RUN_H
#define HARNESS_IMPORT_IMPORTED_RUN_H

#include "harness/cases/case.h"
#include "harness/import/rows.h"

/* Rows of one case become its launches. `settings` are keys that the files do not give. Adds a
 * benchmark to the catalog for rows that match none of ours. */
bool imported_run_build(struct arena *arena, const struct catalog *catalog, struct rows rows,
                        struct named_texts settings, struct case_specs *cases, struct error *error);
/* The record of a row after that. It points into the row. */
struct record imported_record(struct row *row);

/* `headroom import FILE ... [key=value ...] [options]` */
int command_import(const struct catalog *catalog, int count, char **arguments);

#endif

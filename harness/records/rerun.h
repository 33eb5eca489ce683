/* How to make a stored run again. */
#ifndef HARNESS_RECORDS_RERUN_H
#define HARNESS_RECORDS_RERUN_H

#include "harness/records/summary.h"

#include <stdio.h>

/* The command as it was typed, quoted for a shell, without --out, --resume and --turn. */
const char *rerun_command(struct arena *arena, const struct run *run);
/* A suite file of exactly its cases, each with the settings that it was measured under. */
void rerun_print_suite(FILE *out, const struct catalog *catalog, struct entries entries);
/* How long the run took, or 0 if it never finished or was resumed. */
double rerun_seconds(const struct run *run);

#endif

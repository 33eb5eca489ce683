/* How to make a stored run again. */
#ifndef HARNESS_RECORDS_RERUN_H
#define HARNESS_RECORDS_RERUN_H

#include "harness/api/benchmark.h"

#include <stdio.h>

/* As it was typed, for a shell, less what ties it to its folder. The caller frees it. */
char *rerun_command(const json_t *run);
/* A suite file of exactly its cases, each with the settings that it was measured under. */
void rerun_print_suite(FILE *out, const struct catalog *catalog, const json_t *entries);
/* From its start to its end; 0 if it has no end, or paused on the way. */
double rerun_seconds(const json_t *run);

#endif

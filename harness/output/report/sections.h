/* The sections of report.html. A `run` is a run.json with its summary's entries as `cases`. */
#ifndef HARNESS_OUTPUT_REPORT_SECTIONS_H
#define HARNESS_OUTPUT_REPORT_SECTIONS_H

#include "harness/api/benchmark.h"

void report_print_front_page(FILE *out, const struct catalog *catalog, const json_t *run);
/* These two print nothing where there is nothing to show. */
void report_print_nodes(FILE *out, const json_t *run);
void report_print_floors(FILE *out, const json_t *entries);
void report_print_findings(FILE *out, const json_t *entries);
void report_print_results(FILE *out, const json_t *entries);
void report_print_counters(FILE *out, const json_t *entries);
void report_print_machine(FILE *out, const json_t *run);

#endif

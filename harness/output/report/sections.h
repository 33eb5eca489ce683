/* The sections of report.html. `runs` has the run.json of each run that is shown. */
#ifndef HARNESS_OUTPUT_REPORT_SECTIONS_H
#define HARNESS_OUTPUT_REPORT_SECTIONS_H

#include <jansson.h>
#include <stdio.h>

void report_print_findings(FILE *out, const json_t *entries, const json_t *runs);
void report_print_results(FILE *out, const json_t *entries);
void report_print_counters(FILE *out, const json_t *entries);
void report_print_machine(FILE *out, const json_t *run);

#endif

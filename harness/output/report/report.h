/* report.html, which needs no other file. */
#ifndef HARNESS_OUTPUT_REPORT_REPORT_H
#define HARNESS_OUTPUT_REPORT_REPORT_H

#include "harness/output/figures/figures.h"

/* `runs` has the run.json of each run shown. It takes in the figures that were drawn so far. */
bool report_write(const struct exhibit *exhibit, const json_t *runs, const char *folder,
                  struct error *error);

void report_print_element(FILE *out, const char *tag, const char *text);
void report_print_findings(FILE *out, const json_t *entries, const json_t *runs);
void report_print_results(FILE *out, const json_t *entries);
void report_print_counters(FILE *out, const json_t *entries);
void report_print_machine(FILE *out, const json_t *run);

#endif

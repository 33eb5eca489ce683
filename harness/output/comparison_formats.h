/* Prints a comparison for a terminal, a pull request or a CI system. */
#ifndef HARNESS_OUTPUT_COMPARISON_FORMATS_H
#define HARNESS_OUTPUT_COMPARISON_FORMATS_H

#include <jansson.h>
#include <stdio.h>

void comparison_print_table(FILE *out, const json_t *comparison);
void comparison_print_markdown(FILE *out, const json_t *comparison);
void comparison_print_junit(FILE *out, const json_t *comparison);

#endif

/* Prints a comparison for a terminal, a pull request or a CI system. */
#ifndef HARNESS_OUTPUT_COMPARISON_FORMATS_H
#define HARNESS_OUTPUT_COMPARISON_FORMATS_H

#include "harness/analysis/comparison.h"

#include <stdio.h>

void comparison_print_table(FILE *out, const struct comparison *comparison);
void comparison_print_markdown(FILE *out, const struct comparison *comparison);
void comparison_print_junit(FILE *out, const struct comparison *comparison);

#endif

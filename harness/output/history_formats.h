/* Prints a history for a terminal or a pull request. */
#ifndef HARNESS_OUTPUT_HISTORY_FORMATS_H
#define HARNESS_OUTPUT_HISTORY_FORMATS_H

#include "harness/analysis/history.h"

#include <stdio.h>

void history_print_table(FILE *out, const struct history *history);
void history_print_markdown(FILE *out, const struct history *history);

#endif

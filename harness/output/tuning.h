/* For a sweep of env.NAME, the values that win. */
#ifndef HARNESS_OUTPUT_TUNING_H
#define HARNESS_OUTPUT_TUNING_H

#include "harness/records/entry.h"

#include <stdio.h>

/* Prints a row for each group of cases that differ only in their variables, such as one for each
 * size: the fastest setting, its gain over the first, and whether that is significant. Prints
 * nothing if there is no such group. */
void tuning_print(FILE *out, struct entries entries);

#endif

#ifndef HARNESS_OUTPUT_CSV_H
#define HARNESS_OUTPUT_CSV_H

#include "harness/records/entry.h"

#include <stdio.h>

/* The summary's entries as RFC 4180 rows under a heading. A missing figure is an empty field. */
void csv_print(FILE *out, struct entries entries);

#endif

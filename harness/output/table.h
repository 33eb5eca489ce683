/* The summary as rows for people: on the terminal, and in the report. */
#ifndef HARNESS_OUTPUT_TABLE_H
#define HARNESS_OUTPUT_TABLE_H

#include "common/quantity.h"

#include <jansson.h>
#include <stdio.h>

enum { TABLE_COLUMNS = 6 };

/* The columns after the case's name. */
struct table_row {
    struct short_text cells[TABLE_COLUMNS];
};

struct table_row table_heading(void);
/* A case without figures has its status in the first cell. */
struct table_row table_row(const json_t *entry);
/* Its reason, missed floors, warnings and instability, as an array of texts. */
json_t *table_notes(const json_t *entry);
/* What the columns mean. */
const char *table_legend(void);

void table_print(FILE *out, const json_t *entries);
/* Where the time went, in the cases that have a breakdown. Prints nothing if there are none. */
void table_print_time_split(FILE *out, const json_t *entries);

#endif

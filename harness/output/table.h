/* The summary as rows for people: on the terminal, and in the report. */
#ifndef HARNESS_OUTPUT_TABLE_H
#define HARNESS_OUTPUT_TABLE_H

#include "common/quantity.h"
#include "harness/records/entry.h"

#include <stdio.h>

enum { TABLE_COLUMNS = 6 };

/* The columns after the case's name. */
struct table_row {
    struct short_text cells[TABLE_COLUMNS];
};

struct table_row table_heading(void);
/* A case without figures has its status in the first cell. */
struct table_row table_row(const struct entry *entry);
/* Its reason, missed floors, warnings and instability. */
struct texts table_notes(struct arena *arena, const struct entry *entry);
/* What the columns mean. */
const char *table_legend(void);

/* Notes under a table, each given once. It starts zeroed. */
struct footnotes {
    struct texts texts;
    struct text_index index;
};
/* The text's place, from 0. A new text is copied. */
int64_t footnote_number(struct arena *arena, struct footnotes *footnotes, const char *text);

void table_print(FILE *out, struct entries entries);
/* Where the time went, in the cases that have a breakdown. Prints nothing if there are none. */
void table_print_time_split(FILE *out, struct entries entries);

#endif

/* A table of texts, which the terminal and the report each print in their own way. */
#ifndef HARNESS_OUTPUT_TEXT_TABLE_H
#define HARNESS_OUTPUT_TEXT_TABLE_H

#include "common/list.h"

struct text_cell {
    const char *text;
    double value; /* by which it sorts; NaN for words */
};

/* Each row has a cell for each heading. */
struct text_table {
    struct texts headings;
    struct text_rows LIST(struct text_cells LIST(struct text_cell)) rows;
};

/* Starts a row with its first cell. Texts are copied. */
void text_table_add_row(struct arena *arena, struct text_table *table, const char *name);
/* These two add to the last row. */
void text_table_add_cell(struct arena *arena, struct text_table *table, const char *text,
                         double value);
void text_table_add_seconds(struct arena *arena, struct text_table *table, double seconds);
/* The heading and the rows, all of one length; or nothing without a row. The first column stands to
 * the left, and the others to the right. */
struct texts text_table_lines(struct arena *arena, struct text_table table);

#endif

/* The columns of a CSV file that hold a measurement: seconds, rate, amount and unit. */
#ifndef HARNESS_IMPORT_CSV_FIGURES_H
#define HARNESS_IMPORT_CSV_FIGURES_H

#include "harness/import/row.h"

enum figure_column { COLUMN_SECONDS, COLUMN_RATE, COLUMN_AMOUNT, FIGURE_COLUMNS };

/* How a file has written its numbers so far. A line is 0 until there is one. */
struct number_style {
    bool allows_comma; /* spreadsheets that part fields by semicolons write decimal commas */
    int comma_line;
    bool has_decimal_point; /* one that cannot part thousands, as in 0.250 or 1.25 */
    struct {
        int point_line;
        bool has_small_whole_number;
    } columns[FIGURE_COLUMNS];
};

/* Sets the row's time and work, or fails the row if it has no measurement. */
bool figures_read(struct arena *arena, struct settings columns, struct number_style *style,
                  struct row *row, struct error *error);
/* Fails if the points in the file's numbers could part thousands, as in 1.250 beside 980,5. */
bool number_style_check(const struct number_style *style, const char *file_name,
                        struct error *error);

#endif

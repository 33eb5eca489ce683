/* Sets a booktabs table with aligned digits, in one column of a paper if it fits there. */
#ifndef HARNESS_OUTPUT_EXPORT_LATEX_GRID_H
#define HARNESS_OUTPUT_EXPORT_LATEX_GRID_H

#include <jansson.h>

#define LATEX_MAX_COLUMNS 12

struct latex_column {
    const char *heading, *unit; /* the two lines of the header */
};

struct latex_grid {
    const char *label, *caption;
    struct latex_column columns[LATEX_MAX_COLUMNS]; /* after the rows' names */
    int column_count;
    /* Objects with a `name`, the texts of the `cells`, and `notes`, which become footnotes. A cell
     * that starts with a digit is aligned on its decimal point. */
    const json_t *rows;
};

/* A long table is continued in further ones. */
void latex_grid_print(const struct latex_grid *grid);

#endif

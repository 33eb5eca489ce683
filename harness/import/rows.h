/* Reads other tools' output into rows. */
#ifndef HARNESS_IMPORT_ROWS_H
#define HARNESS_IMPORT_ROWS_H

#include "harness/import/row.h"

/* Appends the rows of a file's text, and changes the text. Fails if there are none. The file's name
 * is not copied. */
bool rows_read(struct arena *arena, char *text, struct tool_file *file, struct rows *rows,
               struct error *error);

#endif

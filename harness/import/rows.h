/* Reads other tools' output into rows. A row is one launch of one case, as a JSON object:
 *
 *   benchmark, keys   the benchmark of ours that does the same, and its keys as texts
 *   operation         for an MPI tool: the operation's name, in case that we have no such case
 *   tool              who measured it, with any setting that makes it another case
 *   status, reason    as in a record
 *   seconds, amount, unit
 *   columns           the row as the tool printed it
 *   origin            the file and line */
#ifndef HARNESS_IMPORT_ROWS_H
#define HARNESS_IMPORT_ROWS_H

#include "common/error.h"

#include <jansson.h>

/* Appends the rows of a file's text, and changes the text. Fails if there are none. */
bool rows_read(char *text, const char *file_name, json_t *rows, struct error *error);

#endif

/* A user's program, described by a file or by the words after `--`. docs/programs.md has the
 * fields. Its source (see source.h) has these further members:
 *
 *   command, input        arrays of words and of lines, in which {key} is still to be filled in
 *   folder                what ./ stands for in the command
 *   seconds, seconds_scale, rate, rate_scale, check, match, result_file, input_file and
 *   working_folder        as in the file
 *   label_end, id_end     after `--`: the words that end a case's label and id
 *   executables           from a command's first word to its `path` and `mpi_library` */
#ifndef HARNESS_USER_PROGRAM_FILE_H
#define HARNESS_USER_PROGRAM_FILE_H

#include "common/error.h"

#include <jansson.h>

/* A source with no command yet. */
json_t *program_source_new(const char *typed);
/* Returns the source, or NULL. `path` only names it. */
json_t *program_file_parse(const char *text, const char *path, struct error *error);
json_t *program_file_read(const char *path, struct error *error);
/* The source of a command. Of the settings, those that the command has as {key} become its keys. */
json_t *program_from_command(const json_t *words, char *const *settings, struct error *error);

#endif

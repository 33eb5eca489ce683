/* Recognises a user's kernel or program where a benchmark's name can stand, and loads it. */
#ifndef HARNESS_USER_USER_FILES_H
#define HARNESS_USER_USER_FILES_H

#include "harness/api/catalog.h"

/* Whether the word ends in .so or .program. */
bool is_user_file(const char *word);

/* The words of a command line, or of a suite's line, that names a kernel or a program. */
struct user_line {
    const char *file; /* NULL if it is a command after `--` */
    struct texts command, settings;
    struct texts fields; /* those of a program's file that a command takes too, such as keep=FILE */
};

bool is_user_line(struct texts words);
struct user_line user_line_split(struct arena *arena, struct texts words);

/* Looks for it beside the suite file, unless that is NULL; then in the working folder; then among
 * the program files that headroom ships. */
const struct benchmark *user_file_load(const struct catalog *catalog, const char *word,
                                       const char *suite_file, struct error *error);
/* The same for the words after `--`, and the settings before it. */
const struct benchmark *user_command_load(const struct catalog *catalog,
                                          const struct user_line *line, struct error *error);
/* Where a file that is no suite turns out to be executable, says how to run that instead. */
void user_file_explain(const char *path, struct error *error);

#endif

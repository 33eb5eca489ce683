/* A user's program, described by a file or by the words after `--`. docs/programs.md has the
 * fields. Each function returns the source, or NULL. */
#ifndef HARNESS_USER_PROGRAM_FILE_H
#define HARNESS_USER_PROGRAM_FILE_H

#include "harness/user/source.h"

/* `path` only names it. */
struct source *program_file_parse(struct arena *arena, const char *text, const char *path,
                                  struct error *error);
struct source *program_file_read(struct arena *arena, const char *path, struct error *error);
/* Of the settings, those that the command has as {key} become its keys. */
struct source *program_from_command(struct arena *arena, struct texts command,
                                    struct texts settings, struct error *error);

#endif

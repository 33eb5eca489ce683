/* A user's program, described by a file or by the words after `--`. docs/programs.md has the
 * fields. Each function returns the source, or NULL. */
#ifndef HARNESS_USER_PROGRAM_FILE_H
#define HARNESS_USER_PROGRAM_FILE_H

#include "harness/user/source.h"

/* `path` only names it. */
struct source *program_file_parse(struct arena *arena, const char *text, const char *path,
                                  struct error *error);
struct source *program_file_read(struct arena *arena, const char *path, struct error *error);
/* Of the settings, those that the command has as {key} become its keys. `fields` are such as
 * keep=out.txt. */
struct source *program_from_command(struct arena *arena, struct texts command,
                                    struct texts settings, struct texts fields,
                                    struct error *error);

/* The steps of both: each field, after the keys; and then what depends on several fields. */
bool program_field_set(struct source *source, const char *name, const char *text,
                       const char *origin, struct error *error);
bool program_fields_settle(struct source *source, const char *path, struct error *error);

#endif

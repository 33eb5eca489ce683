/* Structs as JSON files: indented, with twelve digits. The lists among a struct's own fields pass
 * one item at a time, so a large file is never in memory as JSON. */
#ifndef COMMON_JSON_FILE_H
#define COMMON_JSON_FILE_H

#include "common/codec.h"

#include <stdio.h>

void json_file_print(FILE *out, const struct codec *codec, const void *value);
/* Replaces the file whole or not at all. */
bool json_file_write(const char *folder, const char *name, const struct codec *codec,
                     const void *value, struct error *error);
/* The error names the file. */
bool json_file_read(const char *folder, const char *name, const struct codec *codec,
                    struct arena *arena, void *value, struct error *error);
/* One line of a .jsonl file, without its line break. */
char *json_line(struct arena *arena, const struct codec *codec, const void *value);

#endif

/* Files that are replaced whole or not at all, and folders. */
#ifndef COMMON_FILES_H
#define COMMON_FILES_H

#include "common/error.h"

#include <stdio.h>

/* Write to `out`, then commit. A link of the file's name is replaced, and not followed. */
struct draft {
    FILE *out;
    char *path;
    char *draft_path;
};

bool draft_open(struct draft *draft, const char *folder, const char *name, struct error *error);
/* Puts the file in place if all of it was written; otherwise any earlier one stays. */
bool draft_commit(struct draft *draft, struct error *error);

/* What follows the folder in the path, going by their texts alone; or NULL if it lies elsewhere. */
const char *path_inside(const char *folder, const char *path);
/* Whether it is an executable or a library in the ELF format, and so no script. */
bool file_is_binary(const char *path);

/* Makes a folder and its parents. It may exist already. */
bool folder_make(const char *path, struct error *error);
/* The same for a folder whose name the user did not choose, which must not be a link. */
bool folder_make_unlinked(const char *path, struct error *error);
/* A new private folder inside `parent`, as an absolute path for the caller to free; or NULL. */
char *folder_make_scratch(const char *parent, struct error *error);
void folder_remove_scratch(const char *path);
/* Removes every scratch folder in `parent`. */
void folder_remove_scratches(const char *parent);

#endif

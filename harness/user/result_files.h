/* Finds what one launch of a program wrote into its result files, which earlier launches and other
 * runs may have written too. */
#ifndef HARNESS_USER_RESULT_FILES_H
#define HARNESS_USER_RESULT_FILES_H

#include "harness/user/program_output.h"

struct result_file {
    const char *path;
    char *text;
    double written; /* its time of modification */
    int64_t bytes;
    uint64_t inode;
    int watch; /* of inotify */
    bool is_touched, is_modified;
};

struct result_files {
    struct file_list LIST(struct result_file) before;
    int events; /* inotify's file */
    bool is_open;
};

/* Call it before any rank starts. It waits for other runs of headroom that use the same files, and
 * keeps them out until this process ends. */
bool result_files_note(struct arena *arena, const struct wrapper_orders *orders,
                       struct result_files *files, struct error *error);
/* Call it after every rank has ended. Scans what is new, and fails if nothing is. */
bool result_files_scan(struct arena *arena, const struct wrapper_orders *orders,
                       struct result_files *files, struct wrapper_result *result,
                       struct error *error);

/* The rest tells only which files were written. Call the first two before the launch, for each
 * pattern, on `files` that start zeroed. */
void result_files_watch(struct arena *arena, const char *pattern, struct result_files *files);
/* For files that the launch may rename to a watched name. */
void result_files_remember(struct arena *arena, const char *pattern, struct result_files *files);
/* Leaves out a file that was merely touched or renamed. */
struct file_list result_files_written(struct arena *arena, const char *pattern,
                                      struct result_files *files);
void result_files_close(struct result_files *files);

#endif

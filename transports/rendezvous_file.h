/* Rendezvous files. A program's first rank publishes its directory in a file that only its owner
 * can read. It keeps the file locked, which tells a running program from one that was killed. A
 * gateway between programs A and B publishes two files: A+B+ID for A to read, and B+A+ID for B. A
 * file's path is a prefix, the program's name and RENDEZVOUS_SUFFIX. */
#ifndef TRANSPORTS_RENDEZVOUS_FILE_H
#define TRANSPORTS_RENDEZVOUS_FILE_H

#include "transports/rendezvous_format.h"

#include <limits.h>

#define PATH_BYTES (PATH_MAX + 4 * NAME_BYTES)
#define RENDEZVOUS_SUFFIX ".intercube"

/* What was read from a file. */
struct rendezvous_file {
    char *text;
    struct directory directory;
    bool is_live;      /* its program is known to be running */
    bool incompatible; /* set on failure: a running program of another protocol wrote it */
};

enum rendezvous_status {
    RENDEZVOUS_OK,
    RENDEZVOUS_BAD_NAME, /* the name is not valid, or a running program has it */
    RENDEZVOUS_SYSTEM_ERROR
};

/* Makes the prefix of one run's files. For NULL, INTERCUBE_FOLDER or INTERCUBE_RUN is used. */
enum rendezvous_status rendezvous_prefix(const char *folder, const char *run, char prefix[PATH_MAX],
                                         struct error *error);
void rendezvous_file_path(const char *prefix, const char *name, char path[PATH_BYTES]);
/* Sets *file to the descriptor that holds the lock, or to -1 if no file was created. */
enum rendezvous_status rendezvous_file_publish(const char *prefix, const char *name,
                                               const struct directory *directory, int *file,
                                               struct error *error);
/* Accepts a negative *file. */
void rendezvous_file_remove(const char *prefix, const char *name, int *file);

/* On failure there is nothing to release. */
bool rendezvous_file_read(const char *prefix, const char *name, struct rendezvous_file *published,
                          struct error *error);
void rendezvous_file_release(struct rendezvous_file *published);

/* Returns `given`, or else the environment variable, or else `otherwise`. Empty means unset. */
const char *setting_or(const char *given, const char *variable, const char *otherwise);

#endif

/* Rendezvous files. A program's first rank keeps its directory in one that only its owner can read,
 * and holds a lock on it, which tells a running program from the file of a killed one. A gateway
 * between A and B keeps two, A+B+ID for A to read and B+A+ID for B, as a program of one rank would.
 */
#ifndef TRANSPORTS_RENDEZVOUS_FILE_H
#define TRANSPORTS_RENDEZVOUS_FILE_H

#include "kernels/intercube/wire.h"

#include <limits.h>

#define PATH_BYTES (PATH_MAX + 4 * NAME_BYTES)
#define NOTICE_ENDING ".intercube"

struct notice {
    char *text;
    struct directory directory;
    bool refuses; /* on failure: it belongs to a running program of another protocol */
};

/* What the paths of one run's files start with. NULL takes the environment's setting. Those that
 * return an int give an enum intercube_code. */
int noticeboard_locate(const char *folder, const char *run, char prefix[PATH_MAX],
                       struct error *error);
void noticeboard_path(const char *prefix, const char *name, char path[PATH_BYTES]);
/* Sets *file, which is negative while there is none to withdraw. */
int noticeboard_post(const char *prefix, const char *name, const struct directory *directory,
                     int *file, struct error *error);
void noticeboard_withdraw(const char *prefix, const char *name, int *file);

/* On failure there is nothing to release. */
bool noticeboard_read(const char *prefix, const char *name, struct notice *notice,
                      struct error *error);
void notice_release(struct notice *notice);

/* `given`, or else the variable, or else `otherwise`. An empty text counts as none. */
const char *setting_or(const char *given, const char *variable, const char *otherwise);

#endif

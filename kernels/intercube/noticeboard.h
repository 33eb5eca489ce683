/* Rendezvous files. A program's first rank keeps its directory in one that only its owner can read,
 * and holds a lock on it, which tells a running program from the file of a killed one. */
#ifndef KERNELS_INTERCUBE_NOTICEBOARD_H
#define KERNELS_INTERCUBE_NOTICEBOARD_H

#include "kernels/intercube/state.h"

#define PATH_BYTES (PATH_MAX + NAME_BYTES + 16)

struct notice {
    char *text;
    struct directory directory;
    bool refuses; /* on failure: it belongs to a running program of another protocol */
};

void noticeboard_path(const intercube_program *program, const char *name, char path[PATH_BYTES]);
int noticeboard_post(intercube_program *program, const struct directory *directory);
void noticeboard_withdraw(intercube_program *program);

/* On failure there is nothing to release. */
bool noticeboard_read(const intercube_program *program, const char *name, struct notice *notice,
                      struct error *error);
void notice_release(struct notice *notice);

#endif

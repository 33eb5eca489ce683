/* `headroom wrap FOLDER ...` stands between the launcher and one rank of a user's program. It binds
 * the rank, counts its events, reads its output, and never starts MPI itself. It finds its orders
 * in FOLDER, and leaves its result there, or else reports an abort (see channel.h). */
#ifndef HARNESS_USER_WRAPPER_H
#define HARNESS_USER_WRAPPER_H

#include "harness/api/catalog.h"

int command_wrap(const struct catalog *catalog, int count, char **arguments);

#endif

/* `headroom wrap FOLDER ...` stands between the launcher and one rank of a user's program. It binds
 * the rank, counts its events, reads its output, and never starts MPI itself. Its orders are in
 * FOLDER/program.json. It leaves FOLDER/result-RANK.json, or else reports an abort (see channel.h).
 */
#ifndef HARNESS_USER_WRAPPER_H
#define HARNESS_USER_WRAPPER_H

#include "harness/api/benchmark.h"

int command_wrap(const struct catalog *catalog, int count, char **arguments);

#endif

/* Memory shared by the two ends of a local socket. It has no name in /dev/shm, so it vanishes with
 * its last user, however that ends. */
#ifndef TRANSPORTS_WINDOW_H
#define TRANSPORTS_WINDOW_H

#include "common/error.h"

#include <stdint.h>

/* Both ends call this, and exactly one passes `create`. Returns zeroed memory for the caller to
 * munmap, or NULL. */
void *window_share(int socket, bool create, int64_t bytes, double deadline, struct error *error);

#endif

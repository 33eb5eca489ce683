/* Direct access to the cache lines of an shm link, for a write that is short enough to travel in
 * one. */
#ifndef TRANSPORTS_SHM_H
#define TRANSPORTS_SHM_H

#include "transports/transport.h"

#define SHM_LINE_BYTES 56

/* Returns the next line to fill, or NULL if the ring is full. */
char *shm_claim_line(struct link *link);
void shm_send_line(struct link *link, int64_t bytes);
/* Polls up to `polls` times for the next write. Returns NULL unless it came, fits a line, and has
 * not been partly read. */
const char *shm_await_line(struct link *link, int polls, int64_t *bytes);
void shm_release_line(struct link *link);

#endif

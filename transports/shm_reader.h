/* The reading end of an shm link, for its struct transport. */
#ifndef TRANSPORTS_SHM_READER_H
#define TRANSPORTS_SHM_READER_H

#include "transports/transport.h"

int64_t shm_receive(struct link *link, void *data, int64_t capacity, struct error *error);
bool shm_peek(struct link *link, struct message_header *header);
bool shm_take_whole(struct link *link, void *body, int64_t body_bytes);
int64_t shm_lend_full(struct link *link, const void **slot, struct error *error);
void shm_release(struct link *link, int64_t bytes);

#endif

/* A short cut for the blocking calls over shared memory. A message that fits one cache line,
 * together with its header, needs no request and no queue, which would cost more than moving the
 * line. Both calls return false, with nothing changed, if they do not apply. Their arguments have
 * been checked. */
#ifndef LIBINTERCUBE_SHORT_MESSAGES_H
#define LIBINTERCUBE_SHORT_MESSAGES_H

#include "libintercube/state.h"

bool short_message_send(intercube_partner *partner, const void *data, int64_t bytes, int rank,
                        int tag);
/* Spins briefly for the next frame from the rank, and takes it if it is a message that fits. */
bool short_message_receive(intercube_partner *partner, void *data, int64_t capacity, int rank,
                           int tag, intercube_status *status);

#endif

/* Sends and receives in any context, with requests that the caller provides. */
#ifndef LIBINTERCUBE_MESSAGES_H
#define LIBINTERCUBE_MESSAGES_H

#include "libintercube/state.h"

/* If one of these two fails, the request has not started. */
int request_send(intercube_request *request, intercube_partner *partner, const void *data,
                 size_t bytes, struct envelope envelope);
int request_receive(intercube_request *request, intercube_partner *partner, void *data,
                    size_t capacity, struct envelope envelope);
/* Waits for the request, and abandons it on a timeout. */
int request_finish(intercube_request *request, intercube_status *status);
/* Makes it safe to free the request. If its message is partly sent or received, the peer is ended.
 */
void request_abandon(intercube_request *request);

#endif

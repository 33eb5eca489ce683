/* Sends and receives in any context, with requests that the caller provides. */
#ifndef KERNELS_INTERCUBE_MESSAGES_H
#define KERNELS_INTERCUBE_MESSAGES_H

#include "kernels/intercube/state.h"

/* A request that these two refuse has not started. */
int request_send(intercube_request *request, intercube_partner *partner, const void *data,
                 size_t bytes, struct envelope envelope);
int request_receive(intercube_request *request, intercube_partner *partner, void *data,
                    size_t capacity, struct envelope envelope);
/* Waits, and on a timeout gives the request up. */
int request_finish(intercube_request *request, intercube_status *status);
/* Afterwards its memory may go. A message that is under way takes its peer with it. */
void request_abandon(intercube_request *request);

#endif

#include "transports/message.h"

#include "common/numbers.h"

#include <inttypes.h>
#include <stddef.h>

static enum progress account(struct request *request, int64_t bytes)
{
    if (bytes <= 0)
        return bytes < 0 ? PROGRESS_FAILED : PROGRESS_NONE;
    request->moved += bytes;
    const bool done =
        request->moved >= HEADER_BYTES && request->moved - HEADER_BYTES == request->header.bytes;
    return done ? PROGRESS_DONE : PROGRESS_SOME;
}

enum progress message_progress_send(struct link *link, struct request *request, struct error *error)
{
    const int64_t of_header = smaller(request->moved, HEADER_BYTES);
    const int64_t of_payload = request->moved - of_header;
    const char *const payload = request->payload;
    return account(request, link->transport->send(link, (char *)&request->header + of_header,
                                                  HEADER_BYTES - of_header,
                                                  of_payload > 0 ? payload + of_payload : payload,
                                                  request->header.bytes - of_payload, error));
}

enum progress message_progress_receive(struct link *link, struct request *request,
                                       struct error *error)
{
    const struct transport *const transport = link->transport;
    if (request->moved < HEADER_BYTES)
        return account(request, transport->receive(link, (char *)&request->header + request->moved,
                                                   HEADER_BYTES - request->moved, error));
    if (request->header.bytes < 0 || request->header.bytes > request->capacity) {
        error_set(error, "a message of %" PRId64 " bytes arrived for a buffer of %" PRId64,
                  request->header.bytes, request->capacity);
        return PROGRESS_FAILED;
    }
    const int64_t of_payload = request->moved - HEADER_BYTES;
    return account(request, transport->receive(link, (char *)request->payload + of_payload,
                                               request->header.bytes - of_payload, error));
}

static bool complete(const struct watch *watch, struct request *request, struct waiter *waiter,
                     struct error *error)
{
    for (;;) {
        const enum progress progress = watch->wants == WANT_SEND
                                           ? message_progress_send(watch->link, request, error)
                                           : message_progress_receive(watch->link, request, error);
        if (progress != PROGRESS_NONE)
            backoff_reset(&waiter->backoff);
        else if (!waiter_idle(waiter, watch, 1, error))
            return false;
        if (progress == PROGRESS_DONE || progress == PROGRESS_FAILED)
            return progress == PROGRESS_DONE;
    }
}

bool message_send(struct link *link, struct request *request, struct waiter *waiter,
                  struct error *error)
{
    return complete(&(struct watch){link, WANT_SEND}, request, waiter, error);
}

bool message_receive(struct link *link, struct request *request, struct waiter *waiter,
                     struct error *error)
{
    return complete(&(struct watch){link, WANT_RECEIVE}, request, waiter, error);
}

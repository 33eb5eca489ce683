/* Whole messages over a link. The caller owns buffers and requests; nothing here allocates. */
#ifndef TRANSPORTS_MESSAGE_H
#define TRANSPORTS_MESSAGE_H

#include "transports/waiter.h"

/* On the wire as it is in memory, so both sides need the same byte order. */
struct message_header {
    int32_t source;
    int32_t destination;
    int32_t context;
    int32_t tag;
    int64_t bytes;
};

#define HEADER_BYTES ((int64_t)sizeof(struct message_header))

/* A send reads header and payload. A receive fills them in, and fails on a message longer than
 * `capacity`. A link carries one request at a time in each direction. */
struct request {
    struct message_header header;
    void *payload;
    int64_t capacity;
    int64_t moved; /* start at 0 */
};

enum progress { PROGRESS_FAILED, PROGRESS_NONE, PROGRESS_SOME, PROGRESS_DONE };

/* Advance a request without waiting. */
enum progress message_progress_send(struct link *link, struct request *request,
                                    struct error *error);
enum progress message_progress_receive(struct link *link, struct request *request,
                                       struct error *error);

/* Carry a request through, sleeping when the link is idle. */
bool message_send(struct link *link, struct request *request, struct waiter *waiter,
                  struct error *error);
bool message_receive(struct link *link, struct request *request, struct waiter *waiter,
                     struct error *error);

#endif

/* One libfabric endpoint for all links of a process that use the same card, since a card has few
 * endpoints and each takes tens of megabytes. Links keep their messages apart by tags. */
#ifndef TRANSPORTS_FABRIC_SHARED_H
#define TRANSPORTS_FABRIC_SHARED_H

#include "transports/fabric_endpoint.h"
#include "transports/transport.h"

/* An operation's context. Its memory must stay until it is done, or until the endpoint closes. */
struct fabric_operation {
    struct fi_context2 context;
    struct fid_mr *region; /* registered for this operation alone, or NULL */
    bool pending, is_receive, failed;
};

struct shared_endpoint {
    struct endpoint endpoint;
    struct shared_endpoint *next, **list;
    char address[ADDRESS_BYTES + 1];
    int links;
    int receives;      /* that are posted */
    uint64_t last_tag; /* that a link has been given */
    bool closed; /* to stop an operation that could not be cancelled; all its links then fail */
    struct error failure;     /* of the last operation that failed */
    struct kept_memory *kept; /* see shared_endpoint_keep */
};

/* Returns the list's endpoint on the device that suits the socket, after opening it if need be.
 * With a NULL list, the endpoint is private. Returns NULL on failure. */
struct shared_endpoint *shared_endpoint_take(const struct link_options *options,
                                             struct error *error);
/* Closes it when its last link has gone. */
void shared_endpoint_release(struct shared_endpoint *shared);
/* Notes one finished operation, of any link. Returns whether there was one. */
bool shared_endpoint_poll(struct shared_endpoint *shared);
/* Ends all operations at once. */
void shared_endpoint_close(struct shared_endpoint *shared);

/* The start of a block from malloc that the provider may still write to. */
struct kept_memory {
    struct kept_memory *next;
};

/* Frees the block when the endpoint is released. */
void shared_endpoint_keep(struct shared_endpoint *shared, struct kept_memory *memory);

#endif

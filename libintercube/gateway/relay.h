/* One direction of a pair's traffic through the gateway. It is forwarded cut-through: whatever has
 * arrived goes on at once, up to one piece a step. The gateway never copies payload. It receives
 * straight into the shared window that the receiver reads, or sends from the window that the sender
 * wrote, or splices between two sockets, or receives into a slot that the other link sends from.
 *
 * A relay takes in only what it has room for, and the link's own flow control then holds the sender
 * back. */
#ifndef LIBINTERCUBE_GATEWAY_RELAY_H
#define LIBINTERCUBE_GATEWAY_RELAY_H

#include "transports/transport.h"

#define RELAY_SLOTS 4

struct relay {
    struct link *from, *to;
    int64_t piece_bytes;
    int64_t (*step)(struct relay *relay);
    bool wants_input, wants_room; /* what would let the next step move something */
    bool source_ended;
    bool sink_ended; /* from then on, input is dropped */
    bool closed;     /* all is delivered, and the sink has been told of the end */

    int pipe[2];
    int64_t held; /* bytes in the pipe or the slots */
    char *slots;
    int64_t lengths[RELAY_SLOTS];
    int64_t filled, emptied; /* slots so far */
    int64_t sent_of_slot;
};

/* The links stay the caller's, and must be closed before the relay. */
bool relay_open(struct relay *relay, struct link *from, struct link *to, int64_t piece_bytes,
                struct error *error);
/* Never waits. Returns the bytes taken in and given out. */
int64_t relay_step(struct relay *relay);
/* Accepts a zeroed struct. */
void relay_close(struct relay *relay);

#endif

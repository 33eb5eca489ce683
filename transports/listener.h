/* Listening sockets, and the callers that have not finished their greeting. Callers are heard side
 * by side, so a silent one delays nobody; when there are too many, the oldest makes room. */
#ifndef TRANSPORTS_LISTENER_H
#define TRANSPORTS_LISTENER_H

#include "transports/socket.h"

#include <poll.h>
#include <stddef.h>

#define MAX_CALLERS 64
#define MAX_LISTENERS 2
#define DOORWAY_SOCKETS (MAX_CALLERS + MAX_LISTENERS)
#define LONGEST_GREETING 256

struct caller {
    int socket;
    size_t heard;
    char text[LONGEST_GREETING];
};

/* Set the first group of members, and leave the rest zero. */
struct doorway {
    size_t greeting_bytes;
    /* Returns whether it has taken over the socket. Otherwise the caller is hung up on. */
    bool (*admit)(void *owner, int socket, const char *greeting);
    void *owner;

    int listeners[MAX_LISTENERS];
    struct caller callers[MAX_CALLERS]; /* the oldest first */
    int listener_count, caller_count;
};

/* As socket_listen. */
bool doorway_listen(struct doorway *doorway, struct address *address, struct error *error);
/* Takes new callers, without waiting. Returns whether any was let in. */
bool doorway_serve(struct doorway *doorway);
/* Lists the sockets on which callers show up, at most DOORWAY_SOCKETS, and returns how many. */
int doorway_sockets(const struct doorway *doorway, struct pollfd *sockets);
void doorway_close(struct doorway *doorway);

#endif

/* Listening sockets, and the callers that have not finished their greeting. Callers are heard side
 * by side, so a silent one delays nobody; when there are too many, the oldest makes room. */
#ifndef TRANSPORTS_LISTENER_H
#define TRANSPORTS_LISTENER_H

#include "transports/socket.h"

#include <poll.h>
#include <stddef.h>

#define MAX_CALLERS 64
#define MAX_LISTENING_SOCKETS 2
#define LISTENER_SOCKETS (MAX_CALLERS + MAX_LISTENING_SOCKETS)
#define LONGEST_GREETING 256

struct caller {
    int socket;
    size_t received;
    char text[LONGEST_GREETING];
};

/* Set the first group of members, and leave the rest zero. */
struct listener {
    size_t greeting_bytes;
    /* Returns whether it has taken over the socket. Otherwise the caller is hung up on. */
    bool (*admit)(void *owner, int socket, const char *greeting);
    void *owner;

    int sockets[MAX_LISTENING_SOCKETS];
    struct caller callers[MAX_CALLERS]; /* the oldest first */
    int socket_count, caller_count;
};

/* As socket_listen. */
bool listener_add(struct listener *listener, struct address *address, struct error *error);
/* Takes new callers, without waiting. Returns whether any was let in. */
bool listener_serve(struct listener *listener);
/* Lists the sockets on which callers show up, at most LISTENER_SOCKETS, and returns how many. */
int listener_sockets(const struct listener *listener, struct pollfd *sockets);
void listener_close(struct listener *listener);

#endif

/* Listening sockets, and the accepted connections whose greeting is not complete yet. All greetings
 * are read without blocking, so a silent caller delays nobody. When there are too many callers, the
 * oldest is dropped. */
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
    /* Returns true if it takes over the socket. Otherwise the listener closes it. */
    bool (*admit)(void *owner, int socket, const char *greeting);
    void *owner;

    int sockets[MAX_LISTENING_SOCKETS];
    struct caller callers[MAX_CALLERS]; /* the oldest first */
    int socket_count, caller_count;
};

/* Adds a listening socket. The address is treated as by socket_listen. */
bool listener_add(struct listener *listener, struct address *address, struct error *error);
/* Accepts connections and reads greetings, without waiting. Returns whether any was admitted. */
bool listener_serve(struct listener *listener);
/* Lists the sockets to poll, at most LISTENER_SOCKETS, and returns how many there are. */
int listener_sockets(const struct listener *listener, struct pollfd *sockets);
void listener_close(struct listener *listener);

#endif

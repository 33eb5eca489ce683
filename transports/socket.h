/* Non-blocking stream sockets: local ones in the abstract namespace, which leave no file, and TCP.
 */
#ifndef TRANSPORTS_SOCKET_H
#define TRANSPORTS_SOCKET_H

#include "common/error.h"

#include <net/if.h>

/* The host of a local socket. */
#define SOCKET_LOCAL "@"

struct address {
    char host[256];
    char port[32];
};

/* Listens where address->host can be reached, and fills in the port. A loopback host listens on
 * loopback alone. These two return -1 on failure. */
int socket_listen(struct address *address, struct error *error);
int socket_dial(const struct address *address, double deadline, struct error *error);

bool socket_await(int socket, short events, double deadline);

/* The interface that holds a TCP socket's own address, and its rate (0 if it states none). */
struct port {
    char device[IF_NAMESIZE];
    double bytes_per_second;
};

bool socket_port(int socket, struct port *port);

#endif

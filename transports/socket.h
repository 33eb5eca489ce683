/* Non-blocking stream sockets: local ones in the abstract namespace, which leave no file, and TCP.
 */
#ifndef TRANSPORTS_SOCKET_H
#define TRANSPORTS_SOCKET_H

#include "common/error.h"

#include <net/if.h>
#include <sys/socket.h>

/* The host name that stands for a local socket. */
#define SOCKET_LOCAL "@"

struct address {
    char host[256];
    char port[32];
};

bool socket_is_numeric(const char *host);
bool socket_resolves(const struct address *address, struct error *error);
/* Finds the address of an interface such as ib0, preferring IPv4. A numeric address is taken as it
 * is. */
bool socket_host_of_interface(const char *interface, struct address *address, struct error *error);
/* Listens where address->host can be reached, and fills in the port. A numeric host listens on that
 * address alone. These two return -1 on failure. */
int socket_listen(struct address *address, struct error *error);
int socket_dial(const struct address *address, double deadline, struct error *error);
/* These send through one interface, where routes would take the first of several on a subnet.
 * Before Linux 5.7 that needs root, and without it dialling fails unless the routes take that
 * interface. `interface` may be NULL for the second.
 */
bool socket_keep_to(int socket, const char *interface);
int socket_dial_through(const struct address *address, const char *interface, double deadline,
                        struct error *error);
/* Dialling in two steps: once the socket is ready for POLLOUT, ask whether it has connected. */
int socket_start_dial(const struct address *address, struct error *error);
bool socket_has_connected(int socket);

/* Sets a connected TCP socket up for messages. */
void socket_tune(int socket);
bool socket_has_address(int socket, const struct sockaddr *address);

/* A host that loses power closes no socket. socket_keep_alive makes an idle socket to such a host
 * break within seconds. socket_break_if_unanswered, called now and then, does the same for a socket
 * with data in flight. */
void socket_keep_alive(int socket);
void socket_break_if_unanswered(int socket);

/* The interface that holds a TCP socket's own address, and its rate (0 if it states none). */
struct port {
    char device[IF_NAMESIZE];
    double bytes_per_second;
    char fastest[IF_NAMESIZE]; /* of all this host's interfaces that have an address */
    double fastest_bytes_per_second;
};

bool socket_port(int socket, struct port *port);

#endif

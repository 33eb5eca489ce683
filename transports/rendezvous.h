/* Connects two processes that were started apart, with the protocol that libintercube's programs
 * use. One listens and publishes its address and a random token in a rendezvous file. The other
 * reads the file, connects and shows the token in its greeting. Either may start first. */
#ifndef TRANSPORTS_RENDEZVOUS_H
#define TRANSPORTS_RENDEZVOUS_H

#include "transports/transport.h"

struct rendezvous {
    const char *path; /* of the file, without its suffix; no earlier run may have used it */
    bool accepts;     /* true on exactly one side */
    /* The name by which the other side reaches the accepting one, or NULL for that host's own.
     * INTERCUBE_INTERFACE takes precedence, as it does for libintercube. */
    const char *host;
    double deadline;
};

/* Returns a connected, non-blocking socket of the kind that the transport needs, or -1. */
int rendezvous_socket(const struct rendezvous *rendezvous, const char *transport,
                      struct error *error);
/* Returns a link over that transport, or NULL. */
struct link *rendezvous_link(const struct rendezvous *rendezvous, const char *transport,
                             struct error *error);

#endif

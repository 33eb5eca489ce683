/* How two programs that were started apart find each other. One listens and writes its address and
 * a random token into a file that only its owner can read; the other reads the file, connects and
 * shows the token. Either may come first. */
#ifndef TRANSPORTS_RENDEZVOUS_H
#define TRANSPORTS_RENDEZVOUS_H

#include "transports/socket.h"
#include "transports/token.h"
#include "transports/transport.h"

struct rendezvous {
    const char *path;
    bool accepts;     /* true on exactly one side */
    const char *host; /* the name by which the other side reaches the accepting one */
    double deadline;
};

/* What the file says. */
struct invitation {
    struct address address;
    char token[TOKEN_BYTES];
};

bool invitation_parse(const char *text, struct invitation *invitation, struct error *error);

/* A connected, non-blocking socket, or -1. */
int rendezvous_socket(const struct rendezvous *rendezvous, bool local, struct error *error);
/* A link, or NULL. */
struct link *rendezvous_link(const struct rendezvous *rendezvous, const char *transport,
                             struct error *error);

#endif

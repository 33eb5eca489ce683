/* Links between two ranks through one network card of each. MPI chooses its cards by itself, so
 * these links use headroom's own transports. */
#ifndef BENCHMARKS_LINKS_CARD_PORT_H
#define BENCHMARKS_LINKS_CARD_PORT_H

#include "harness/api/team.h"
#include "transports/listener.h"
#include "transports/token.h"

struct card_port {
    const struct group *group;
    const struct card *card;   /* NULL on a node that lacks it */
    struct address *addresses; /* by rank; a rank that cannot be dialled has an empty port */
    struct listener listener;
    char token[TOKEN_BYTES];
    int caller, accepted; /* the rank that is expected to dial, and then its socket */
};

/* Collective. */
void card_port_open(struct card_port *port, struct team *team, const struct card *card);
void card_port_close(struct card_port *port);
/* Both ends call this. It returns NULL after a few seconds if they do not reach each other. */
struct link *card_port_connect(struct card_port *port, int from, int to);

#endif

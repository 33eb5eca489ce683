/* Two ranks that the gateway joins: a link to each, and a relay in each direction. */
#ifndef LIBINTERCUBE_GATEWAY_PAIR_H
#define LIBINTERCUBE_GATEWAY_PAIR_H

#include "libintercube/gateway/relay.h"
#include "transports/rendezvous_format.h"
#include "transports/waiter.h"

#include <stddef.h>

enum { CALLER, CALLED };

/* The gateway sets the first group of members, and leaves the rest zero. */
struct pair {
    int sockets[2]; /* until the links own them; the second is still connecting */
    const char *transports[2];
    struct greeting greeting;           /* to pass on */
    struct shared_endpoint **endpoints; /* see struct link_options */
    double deadline;                    /* of connecting */

    struct link *links[2];
    struct relay relays[2]; /* from each link */
    double last_moved;
};

static inline bool pair_is_open(const struct pair *pair)
{
    return pair->relays[CALLED].step != NULL;
}

static inline bool pair_is_over(const struct pair *pair)
{
    return pair->relays[CALLER].closed && pair->relays[CALLED].closed;
}

/* Opens the pair if the called rank has accepted the connection. Returns false if it never will. */
bool pair_try_open(struct pair *pair, struct error *error);
/* One piece each way at most. Returns the bytes taken in and given out. */
int64_t pair_step(struct pair *pair);
/* What the last step waits for. Returns how many of the two watches it has set. */
int pair_watches(const struct pair *pair, struct watch watches[2]);
/* Notices a rank that has ended, or a host that has vanished. */
void pair_look_for_ends(const struct pair *pair);
/* Accepts one that is not open. */
void pair_close(struct pair *pair);

#endif

/* Waiting on links: spin briefly, because waking costs tens of microseconds, then sleep. */
#ifndef TRANSPORTS_WAITER_H
#define TRANSPORTS_WAITER_H

#include "transports/transport.h"

#include <poll.h>

#define MAX_WATCHES 4

struct watch {
    struct link *link;
    int wants;
};

/* Set the first two members and leave the rest zero. */
struct waiter {
    double deadline;
    bool oversubscribed; /* another busy process may need this processor: yield it while spinning */
    int64_t spins;
    double idle_since;
};

static inline void waiter_saw_progress(struct waiter *waiter)
{
    waiter->spins = 0;
}

/* Call after each round in which nothing moved. Fails once the deadline has passed. */
bool waiter_idle(struct waiter *waiter, const struct watch *watches, int count,
                 struct error *error);

/* Sleeps until a link or one of the first `others` sockets has news, and for half a second at most.
 * `sockets` has room for the links after those. */
void sleep_on_links(const struct watch *watches, int count, struct pollfd *sockets, int others,
                    double until);

#endif

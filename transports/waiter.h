/* Waiting until links have work, with a deadline. */
#ifndef TRANSPORTS_WAITER_H
#define TRANSPORTS_WAITER_H

#include "common/clock.h"
#include "transports/backoff.h"
#include "transports/transport.h"

#include <poll.h>
#include <sched.h>

#define MAX_WATCHES 4

struct watch {
    struct link *link;
    int wants;
};

struct waiter {
    double deadline;
    struct backoff backoff;
};

/* Call after each poll in which nothing moved, and reset the backoff after the others. Fails once
 * the deadline has passed. */
bool waiter_idle(struct waiter *waiter, const struct watch *watches, int count,
                 struct error *error);

/* For a bare probe, which must never sleep: call in place of waiter_idle, with the number of polls
 * so far. */
static inline bool waiter_spin(const struct waiter *waiter, int64_t polls, struct error *error)
{
    if (waiter->backoff.oversubscribed)
        sched_yield();
    return polls % 4096 != 0 || clock_seconds() < waiter->deadline ||
           FAIL(error, "the partner did not answer by the deadline");
}

/* Sleeps until a link or one of the first `others` sockets is ready, for half a second at most.
 * `sockets` must have room for `count` more entries after those. */
void sleep_on_links(const struct watch *watches, int count, struct pollfd *sockets, int others,
                    double until);

#endif

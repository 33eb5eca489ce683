#include "transports/waiter.h"

#include "common/clock.h"

#include <poll.h>
#include <sched.h>

#define SPIN_SECONDS 1e-3
#define CROWDED_SPIN_SECONDS 100e-6

enum { SPINS_PER_CLOCK_READING = 128 };

/* The first nap is short. A sender looks for sleepers without a fence, to keep its path fast, so
 * it can miss one that lay down within nanoseconds of the send. */
static void sleep_on(const struct waiter *waiter, const struct watch *watches, int count)
{
    struct pollfd sockets[MOST_WATCHES];
    for (int nap = 0, woken = 0; nap < 2 && !woken; nap++) {
        for (int i = 0; i < count; i++) {
            struct link *const link = watches[i].link;
            sockets[i] = (struct pollfd){.fd = link->socket,
                                         .events = link->transport->arm(link, watches[i].wants)};
            woken |= sockets[i].events == 0;
        }
        if (!woken)
            woken =
                poll(sockets, (nfds_t)count, milliseconds_until(waiter->deadline, nap ? 500 : 1));
    }
    for (int i = 0; i < count; i++)
        watches[i].link->transport->disarm(watches[i].link);
}

bool waiter_idle(struct waiter *waiter, const struct watch *watches, int count, struct error *error)
{
    const int64_t period = waiter->crowded ? 1 : SPINS_PER_CLOCK_READING;
    if (waiter->crowded)
        sched_yield();
    if (++waiter->spins % period != 0)
        return true;
    const double now = clock_seconds();
    if (waiter->spins == period)
        waiter->idle_since = now;
    if (now > waiter->deadline)
        return FAIL(error, "the partner did not answer by the deadline");
    if (now - waiter->idle_since > (waiter->crowded ? CROWDED_SPIN_SECONDS : SPIN_SECONDS))
        sleep_on(waiter, watches, count);
    return true;
}

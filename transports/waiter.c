#include "transports/waiter.h"

#include "common/clock.h"

#include <math.h>
#include <sched.h>
#include <stddef.h>

#define NAP_SECONDS 100e-6
#define SPIN_SECONDS 1e-3
#define OVERSUBSCRIBED_SPIN_SECONDS 100e-6

enum { SPINS_PER_CLOCK_READING = 128 };

/* The first nap is short. A sender looks for sleepers without a fence, to keep its path fast, so
 * it can miss one that lay down within nanoseconds of the send. */
void sleep_on_links(const struct watch *watches, int count, struct pollfd *sockets, int others,
                    double until)
{
    bool naps_only = false;
    for (int nap = 0, woken = 0; nap < 2 && !woken && !naps_only; nap++) {
        for (int i = 0; i < count; i++) {
            struct link *const link = watches[i].link;
            sockets[others + i] = (struct pollfd){
                .fd = link->socket, .events = link->transport->arm(link, watches[i].wants)};
            woken |= sockets[others + i].events == 0;
            naps_only |= link->must_be_polled;
        }
        const double seconds = fmax(0, fmin(until - clock_seconds(), naps_only  ? NAP_SECONDS
                                                                     : nap == 0 ? 1e-3
                                                                                : 0.5));
        if (woken)
            sched_yield(); /* a link that must be polled without a pause would keep the processor */
        else
            woken = ppoll(sockets, (nfds_t)others + (nfds_t)count,
                          &(struct timespec){0, (long)(seconds * 1e9)}, NULL);
    }
    for (int i = 0; i < count; i++)
        watches[i].link->transport->disarm(watches[i].link);
}

bool waiter_idle(struct waiter *waiter, const struct watch *watches, int count, struct error *error)
{
    const int64_t period = waiter->oversubscribed ? 1 : SPINS_PER_CLOCK_READING;
    if (waiter->oversubscribed)
        sched_yield();
    if (++waiter->spins % period != 0)
        return true;
    const double now = clock_seconds();
    if (waiter->spins == period)
        waiter->idle_since = now;
    if (now > waiter->deadline)
        return FAIL(error, "the partner did not answer by the deadline");
    if (now - waiter->idle_since >
        (waiter->oversubscribed ? OVERSUBSCRIBED_SPIN_SECONDS : SPIN_SECONDS))
        sleep_on_links(watches, count, (struct pollfd[MAX_WATCHES]){{0}}, 0, waiter->deadline);
    return true;
}

#include "transports/waiter.h"

#include "common/clock.h"

#include <math.h>
#include <sched.h>
#include <stddef.h>

#define NAP_SECONDS 100e-6

/* The first sleep is short. To keep its path fast, a sender checks for a sleeping receiver without
 * a memory fence, so it can miss one that went to sleep within nanoseconds of the send. */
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
    const bool sleeps = backoff_should_sleep(&waiter->backoff);
    if (!backoff_is_spinning(&waiter->backoff) && clock_seconds() > waiter->deadline)
        return FAIL(error, "the partner did not answer by the deadline");
    if (sleeps)
        sleep_on_links(watches, count, (struct pollfd[MAX_WATCHES]){{0}}, 0, waiter->deadline);
    return true;
}

#include "transports/backoff.h"

#include "common/clock.h"

#include <math.h>
#include <sched.h>

#define YIELDING_SECONDS 1e-3

bool backoff_should_sleep(struct backoff *backoff)
{
    backoff->idle_polls++;
    if (backoff_is_spinning(backoff)) {
        if (backoff->oversubscribed)
            sched_yield();
        return false;
    }
    if (backoff->oversubscribed)
        return true;
    const double now = clock_seconds();
    if (backoff->idle_polls == BACKOFF_SPINS)
        backoff->yielding_since = now;
    if (now - backoff->yielding_since >= YIELDING_SECONDS)
        return true;
    sched_yield();
    return false;
}

double backoff_space_polls(void)
{
#if defined(__x86_64__)
    __builtin_ia32_pause();
#elif defined(__aarch64__)
    __asm__ volatile("yield");
#endif
    return clock_seconds();
}

double backoff_nap_seconds(const struct backoff *backoff)
{
    return fmin(500e-6, 20e-6 + 2e-6 * (double)(backoff->idle_polls - BACKOFF_SPINS));
}

double backoff_file_poll_seconds(double waited_seconds)
{
    return fmin(0.2, 1e-3 + waited_seconds / 10);
}

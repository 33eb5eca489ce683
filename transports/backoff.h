/* The one policy for a loop that polls: it spins first, because waking up costs tens of
 * microseconds, then it yields the processor, and at last it sleeps. The loop itself does the
 * sleeping, since only it knows what could wake it. */
#ifndef TRANSPORTS_BACKOFF_H
#define TRANSPORTS_BACKOFF_H

#include <stdbool.h>
#include <stdint.h>

#define BACKOFF_SPINS 256

/* Set the first member, and leave the rest zero. */
struct backoff {
    bool oversubscribed; /* the awaited process may need this processor, so never spin on it */
    int64_t idle_polls;
    double yielding_since;
};

/* Call after each poll that made progress. */
static inline void backoff_reset(struct backoff *backoff)
{
    backoff->idle_polls = 0;
}

/* While this is true, the wait is so short that it is not worth reading the clock. */
static inline bool backoff_is_spinning(const struct backoff *backoff)
{
    return backoff->idle_polls < BACKOFF_SPINS;
}

/* A poll of a provider may take away a cache line that the sender is writing. This leaves some tens
 * of nanoseconds between two, and returns the time. */
double backoff_space_polls(void);
/* Call after each poll that made no progress. Returns whether it is time to sleep. */
bool backoff_should_sleep(struct backoff *backoff);
/* How long to sleep when nothing will wake the sleeper. It grows with the wait. */
double backoff_nap_seconds(const struct backoff *backoff);
/* The pause between two looks at a shared file system, after waiting for so long. */
double backoff_file_poll_seconds(double waited_seconds);

#endif

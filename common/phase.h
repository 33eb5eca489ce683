/* How a kernel shows its inside without timing itself: the plan of its messages, known before it
 * runs, and a hook that it calls as it goes. */
#ifndef COMMON_PHASE_H
#define COMMON_PHASE_H

#include <stddef.h>
#include <stdint.h>

#define MOST_LEVELS 32

enum phase { PHASE_COMPUTE, PHASE_EXCHANGE, PHASE_WAIT, PHASE_COUNT };

/* Called from a rank's first thread only. A phase lasts until the next one is entered. */
struct phase_hook {
    void (*enter)(void *owner, int level, enum phase phase);
    void (*sent)(void *owner, int level, int peer, int64_t bytes);
    void *owner;
};

/* Receives one rank's messages for one operation, in the order that the kernel sends them. A
 * message of a step may depend on any earlier step, and on none of its own. Steps count alike on
 * every rank. */
struct plan_reader {
    void (*message)(void *owner, int64_t step, int level, int peer, int64_t bytes);
    void *owner;
};

static inline void phase_enter(const struct phase_hook *hook, int level, enum phase phase)
{
    if (hook != NULL)
        hook->enter(hook->owner, level, phase);
}

static inline void phase_sent(const struct phase_hook *hook, int level, int peer, int64_t bytes)
{
    if (hook != NULL)
        hook->sent(hook->owner, level, peer, bytes);
}

#endif

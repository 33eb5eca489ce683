/* A kernel never times itself. It describes its messages in a plan, which is known before it runs,
 * and it calls a hook whenever it enters another phase. */
#ifndef COMMON_PHASE_H
#define COMMON_PHASE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define MAX_LEVELS 32

enum phase { PHASE_COMPUTE, PHASE_EXCHANGE, PHASE_WAIT, PHASE_COUNT };

/* Called from a rank's first thread only. A phase lasts until the next one is entered. */
struct phase_hook {
    void (*enter)(void *owner, int level, enum phase phase);
    void (*sent)(void *owner, int level, int peer, int64_t bytes);
    void *owner;
};

/* Receives the plan of all ranks for one operation. A transfer is a set of messages that are in
 * flight together, from its start to its finish. Transfers nest, and computing may come between. */
struct plan_reader {
    /* Transfers of one kind have the same messages. Where this returns false, they may be left out.
     */
    bool (*start)(void *owner, int level, uint64_t kind);
    void (*message)(void *owner, int from, int to, int64_t bytes);
    void (*finish)(void *owner);
    void (*compute)(void *owner, int level, double work); /* of the busiest rank, in any unit */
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

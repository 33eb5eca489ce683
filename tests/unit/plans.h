/* Reads only the messages of a plan. */
#ifndef TESTS_UNIT_PLANS_H
#define TESTS_UNIT_PLANS_H

#include "common/phase.h"
#include "tests/unit/unit.h"

static inline bool want_all(void *owner, int level, uint64_t kind)
{
    (void)owner, (void)level, (void)kind;
    return true;
}

static inline void ignore_finish(void *owner)
{
    (void)owner;
}

static inline void ignore_work(void *owner, int level, double work)
{
    (void)owner, (void)level, (void)work;
}

static inline struct plan_reader messages_reader(void (*message)(void *, int, int, int64_t),
                                                 void *owner)
{
    return (struct plan_reader){want_all, message, ignore_finish, ignore_work, owner};
}

#endif

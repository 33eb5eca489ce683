#include "harness/measure/stopwatch.h"

#include "common/clock.h"
#include "common/numbers.h"

static void enter(void *owner, int level, enum phase phase)
{
    struct stopwatch *const watch = owner;
    const double now = clock_seconds();
    if (watch->running != NULL)
        *watch->running += now - watch->since;
    watch->running = &watch->totals[level][phase];
    watch->since = now;
    watch->levels = (int)larger(watch->levels, level + 1);
}

static void sent(void *owner, int level, int peer, int64_t bytes)
{
    struct stopwatch *const watch = owner;
    (void)peer;
    watch->totals[level][TOTAL_MESSAGES]++;
    watch->totals[level][TOTAL_BYTES] += (double)bytes;
}

struct phase_hook stopwatch_hook(struct stopwatch *watch)
{
    return (struct phase_hook){enter, sent, watch};
}

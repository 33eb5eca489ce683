#include "kernels/multigrid/cycle.h"

#include "common/numbers.h"

static void exchange_now(const struct cycle *cycle, int level, enum exchange_kind what)
{
    cycle->start_exchange(cycle->owner, level, what);
    cycle->finish_exchange(cycle->owner, level, what);
}

/* The halo is deep enough for MAX_PASS_SWEEPS, so more sweeps take several passes. */
static void smooth(const struct cycle *cycle, int level, enum start start, int sweeps,
                   enum output output)
{
    do {
        const int now = (int)smaller(sweeps, MAX_PASS_SWEEPS);
        sweeps -= now;
        if (start == START_KEEP)
            exchange_now(cycle, level, EXCHANGE_U_HALO);
        cycle->pass(cycle->owner, level,
                    (struct pass){start, now, sweeps > 0 ? OUTPUT_NONE : output});
        start = START_KEEP;
    } while (sweeps > 0);
}

/* The halo for the way up travels while the coarser levels work. */
static void v_cycle(const struct cycle *cycle, int level, enum start start)
{
    if (level == cycle->levels - 1) {
        cycle->solve_coarsest(cycle->owner);
        return;
    }
    smooth(cycle, level, start, cycle->smoothing.pre, OUTPUT_RESIDUAL);
    exchange_now(cycle, level, EXCHANGE_DOWN);
    cycle->start_exchange(cycle->owner, level, EXCHANGE_U_HALO);
    v_cycle(cycle, level + 1, START_ZERO);
    exchange_now(cycle, level, EXCHANGE_UP);
    cycle->finish_exchange(cycle->owner, level, EXCHANGE_U_HALO);
    smooth(cycle, level, START_CORRECT, cycle->smoothing.post, OUTPUT_NONE);
}

void cycle_v(const struct cycle *cycle)
{
    v_cycle(cycle, 0, START_KEEP);
}

void cycle_full(const struct cycle *cycle)
{
    exchange_now(cycle, 0, EXCHANGE_F_HALO);
    for (int level = 0; level < cycle->levels - 1; level++) {
        cycle->pass(cycle->owner, level, (struct pass){START_KEEP, 0, OUTPUT_F});
        exchange_now(cycle, level, EXCHANGE_DOWN);
    }
    cycle->solve_coarsest(cycle->owner);
    for (int level = cycle->levels - 2; level >= 0; level--) {
        exchange_now(cycle, level, EXCHANGE_UP);
        v_cycle(cycle, level, START_INTERPOLATE);
    }
}

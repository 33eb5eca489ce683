#include "kernels/multigrid/cycle.h"

static void exchange_now(const struct cycle *cycle, int level, enum exchange_kind kind)
{
    cycle->start_exchange(cycle->owner, level, kind);
    cycle->finish_exchange(cycle->owner, level, kind);
}

/* The halo is only deep enough for so many sweeps, so more of them take several passes. */
static void smooth(const struct cycle *cycle, int level, struct pass whole)
{
    const int last_sweeps = cycle->fourth_order && pass_takes_residual(whole) ? 1 : MAX_PASS_SWEEPS;
    struct pass part = {.start = whole.start};
    while (whole.sweeps > last_sweeps) {
        if (part.start == START_KEEP)
            exchange_now(cycle, level, EXCHANGE_U_HALO);
        part.sweeps = whole.sweeps > MAX_PASS_SWEEPS ? MAX_PASS_SWEEPS : 1;
        cycle->pass(cycle->owner, level, part);
        part.start = whole.start = START_KEEP;
        whole.sweeps -= part.sweeps;
    }
    if (whole.start == START_KEEP)
        exchange_now(cycle, level, EXCHANGE_U_HALO);
    cycle->pass(cycle->owner, level, whole);
}

/* The way up needs the halo of the smoothed u, which travels while the coarser levels work. */
static void v_cycle(const struct cycle *cycle, int level, enum start start)
{
    if (level == cycle->levels - 1) {
        cycle->solve_coarsest(cycle->owner);
        return;
    }
    const struct smoothing sweeps = cycle->smoothing;
    smooth(cycle, level,
           (struct pass){start, sweeps.pre, OUTPUT_RESIDUAL, .red_is_dead = sweeps.post > 0});
    exchange_now(cycle, level, EXCHANGE_DOWN);
    const enum exchange_kind halo = cycle->sends_black_halo ? EXCHANGE_BLACK_HALO : EXCHANGE_U_HALO;
    cycle->start_exchange(cycle->owner, level, halo);
    v_cycle(cycle, level + 1, START_ZERO);
    exchange_now(cycle, level, EXCHANGE_UP);
    cycle->finish_exchange(cycle->owner, level, halo);
    smooth(cycle, level,
           (struct pass){START_CORRECT, .sweeps = sweeps.post,
                         .takes_norm = cycle->fourth_order && level == 0});
}

void cycle_v(const struct cycle *cycle)
{
    v_cycle(cycle, 0, START_KEEP);
}

void cycle_restrict(const struct cycle *cycle, int level, struct pass pass)
{
    cycle->pass(cycle->owner, level, pass);
    exchange_now(cycle, level, EXCHANGE_DOWN);
}

void cycle_full_from(const struct cycle *cycle, int top)
{
    for (int level = top; level < cycle->levels - 1; level++)
        cycle_restrict(cycle, level,
                       (struct pass){START_KEEP, .output = OUTPUT_F,
                                     .takes_norm = cycle->fourth_order && level == 0});
    cycle->solve_coarsest(cycle->owner);
    for (int level = cycle->levels - 2; level >= top; level--) {
        exchange_now(cycle, level, EXCHANGE_UP);
        v_cycle(cycle, level, START_INTERPOLATE);
    }
}

void cycle_full(const struct cycle *cycle)
{
    exchange_now(cycle, 0, EXCHANGE_F_HALO);
    cycle_full_from(cycle, 0);
}

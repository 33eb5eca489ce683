/* The order of the steps. The solver carries them out, and the plan only lists their messages. */
#ifndef KERNELS_MULTIGRID_CYCLE_H
#define KERNELS_MULTIGRID_CYCLE_H

#include "common/phase.h"
#include "kernels/multigrid/halo_pattern.h"
#include "kernels/multigrid/pass.h"

struct smoothing {
    int pre, post; /* sweeps */
};

struct cycle {
    int levels;
    struct smoothing smoothing;
    void *owner;
    void (*pass)(void *owner, int level, struct pass pass);
    void (*start_exchange)(void *owner, int level, enum exchange_kind exchange);
    void (*finish_exchange)(void *owner, int level, enum exchange_kind exchange);
    void (*solve_coarsest)(void *owner);
};

/* Improves u. The finest level's halo of f must be in place. */
void cycle_v(const struct cycle *cycle);
/* Full multigrid, from the finest level's own cells of f alone. */
void cycle_full(const struct cycle *cycle);

/* The plan of one of those two. A periodic solve also sums one number over all ranks. */
void multigrid_plan(const struct decomposition *decomposition, struct smoothing smoothing,
                    bool full, const struct plan_reader *reader);
/* One layer of cells across each face of the finest level, at each of its two visits. */
void multigrid_min_plan(const struct decomposition *decomposition,
                        const struct plan_reader *reader);

#endif

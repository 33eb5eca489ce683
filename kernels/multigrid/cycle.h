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
    bool fourth_order;
    bool sends_black_halo; /* on the way up; a device copies both colours */
    struct smoothing smoothing;
    void *owner;
    void (*pass)(void *owner, int level, struct pass pass);
    void (*start_exchange)(void *owner, int level, enum exchange_kind exchange);
    void (*finish_exchange)(void *owner, int level, enum exchange_kind exchange);
    void (*solve_coarsest)(void *owner);
};

/* Improves u. The finest level's halo of f must be in place. The fourth order takes the norm of the
 * final residual. */
void cycle_v(const struct cycle *cycle);
/* Full multigrid, from the finest level's own cells of f alone. The fourth order also takes the
 * norms of f and of the final residual. */
void cycle_full(const struct cycle *cycle);
/* Full multigrid up to level `top`, whose f must be in place with its halo. */
void cycle_full_from(const struct cycle *cycle, int top);
/* A pass with an output, which then goes to the next level. */
void cycle_restrict(const struct cycle *cycle, int level, struct pass pass);

/* The plan of cycle_v or cycle_full. It leaves out the reductions of one number over all ranks: a
 * periodic solve's mean, and the fourth order's two norms. */
void multigrid_plan(const struct decomposition *decomposition, struct smoothing smoothing,
                    bool full, const struct plan_reader *reader);
/* The layers of cells that the stencil reaches across each face of the finest level, at each of its
 * two visits. */
void multigrid_min_plan(const struct decomposition *decomposition,
                        const struct plan_reader *reader);

#endif

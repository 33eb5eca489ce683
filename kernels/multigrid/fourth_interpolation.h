/* The fourth order's two interpolations, each a tensor product of one rule along every axis. */
#ifndef KERNELS_MULTIGRID_FOURTH_INTERPOLATION_H
#define KERNELS_MULTIGRID_FOURTH_INTERPOLATION_H

#include "kernels/multigrid/fourth_ghosts.h"
#include "kernels/multigrid/pass.h"

/* How many coarse cells on each side of the parent have a weight. */
static inline int interpolation_reach(enum start start)
{
    return start == START_CORRECT ? 1 : 2;
}

/* For the child at this fine coordinate, the weight of the cell that is `away` from its parent. */
static inline double interpolation_weight(enum start start, int64_t child, int away)
{
    static const double QUADRATIC[5] = {0, 1.0 / 8, 1, -1.0 / 8, 0};
    static const double QUARTIC[5] = {-3.0 / 128, 22.0 / 128, 1, -22.0 / 128, 3.0 / 128};
    return (start == START_CORRECT ? QUADRATIC : QUARTIC)[2 + (child & 1 ? -away : away)];
}

static inline void interpolation_fill_ghosts(const struct box *coarse, enum start start)
{
    ghosts_fill(coarse, start == START_CORRECT ? &QUADRATIC_GHOSTS : ghost_rule_of(coarse));
}

#endif

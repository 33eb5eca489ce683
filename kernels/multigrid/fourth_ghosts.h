/* The fourth order's two layers of ghost cells past each wall, extrapolated from the cells inside
 * so that u is zero on the wall. */
#ifndef KERNELS_MULTIGRID_FOURTH_GHOSTS_H
#define KERNELS_MULTIGRID_FOURTH_GHOSTS_H

#include "kernels/multigrid/box.h"

#define GHOST_REACH 4

/* The weights of the cells from the wall inward. */
struct ghost_rule {
    int cells;
    double near[GHOST_REACH], far[GHOST_REACH];
};

static const struct ghost_rule QUADRATIC_GHOSTS = {.cells = 2, .near = {-2.5, 0.5}};
static const struct ghost_rule QUARTIC_GHOSTS = {
    .cells = 4,
    .near = {-77.0 / 12, 43.0 / 12, -17.0 / 12, 3.0 / 12},
    .far = {-505.0 / 12, 335.0 / 12, -145.0 / 12, 27.0 / 12}};

/* The quartic rule, or the quadratic one on a level that is too narrow for it. */
static inline const struct ghost_rule *ghost_rule_of(const struct box *box)
{
    return box->layout.n >= QUARTIC_GHOSTS.cells ? &QUARTIC_GHOSTS : &QUADRATIC_GHOSTS;
}

/* Fills the ghosts of u past every wall that the box or its halo touches. */
void ghosts_fill(const struct box *box, const struct ghost_rule *rule);

#endif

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

extern const struct ghost_rule QUADRATIC_GHOSTS;
/* The quartic rule, or the quadratic one on a level that is too narrow for it. */
const struct ghost_rule *ghost_rule_of(const struct box *box);

/* A u whose red and black cells may be in different fields, as they are between two half sweeps. */
struct coloured {
    double *of[2];
};

static inline struct coloured coloured_as_one(double *field)
{
    return (struct coloured){{field, field}};
}

/* Each of these fills the ghosts past the walls that `part` touches along one axis. The rule's
 * cells must be up to date. They work on whole rows, and must be called in this order for the
 * edges. */
void ghosts_fill_x(const struct box *box, const struct ghost_rule *rule, struct coloured u,
                   struct region part);
void ghosts_fill_y(const struct box *box, const struct ghost_rule *rule, struct coloured u,
                   struct region part);
void ghosts_fill_z(const struct box *box, const struct ghost_rule *rule, struct coloured u,
                   struct region part);
/* All three, for the box's u with its halo. */
void ghosts_fill(const struct box *box, const struct ghost_rule *rule);

#endif

/* The fourth-order operator's diagonal on one box, and its set-up, which is not timed. */
#ifndef KERNELS_MULTIGRID_FOURTH_OPERATOR_H
#define KERNELS_MULTIGRID_FOURTH_OPERATOR_H

#include "kernels/multigrid/box.h"

/* Away from the walls, the diagonal is this times the sum of a cell's six faces. */
#define DIAGONAL_WEIGHT (15.0 / 12)

/* Within the stencil's reach of a wall, the ghost rules change the diagonal. Such a cell has a
 * stored wall factor: the usual diagonal over its own. */
static inline bool is_near_wall(const struct box *box, int64_t coordinate)
{
    return coordinate < FOURTH_ORDER_REACH || coordinate >= box->layout.n - FOURTH_ORDER_REACH;
}

#define WALL_LAYERS INT64_C(4) /* along one axis */

static inline int64_t wall_factor_doubles(const struct box *box)
{
    return WALL_LAYERS * (box->plane + box->doubles / box->plane * box->row);
}

/* The factors of a row near a wall of y or z, laid out like a field's row. */
static inline double *wall_factors_of_row(const struct box *box, int64_t y, int64_t z)
{
    const int64_t between = box->layout.n - WALL_LAYERS;
    if (is_near_wall(box, z))
        return box->wall_factors +
               box_row(box, y, box->origin[Z] + (z < FOURTH_ORDER_REACH ? z : z - between));
    const int64_t row =
        WALL_LAYERS * (z - box->origin[Z]) + (y < FOURTH_ORDER_REACH ? y : y - between);
    return box->wall_factors + WALL_LAYERS * box->plane + row * box->row;
}

/* Any other half row has one cell near each wall of x. Their two factors lie in the padding of the
 * faces of x, after the ghost, so that they come into the cache with those. */
static inline double *wall_factors_of_ends(const struct box *box, int64_t half_row)
{
    return box->fields[FIELD_FACE_X] + half_row + box->used + 2;
}

/* From the faces inside the domain, works out their ghosts and the wall factors. */
void fourth_operator_finish(const struct box *box);
double fourth_inverse_diagonal(const struct box *box, int64_t x, int64_t y, int64_t z);

#endif

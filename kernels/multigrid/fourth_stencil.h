/* The 25-point operator at one cell, written plainly: for the reference, the diagonal, the coarsest
 * solve and the checks. The tuned loops share none of it. */
#ifndef KERNELS_MULTIGRID_FOURTH_STENCIL_H
#define KERNELS_MULTIGRID_FOURTH_STENCIL_H

#include "kernels/multigrid/stencil.h"

/* The values at the cells up to two away from one cell, which has entry 2 along each axis. */
struct neighbourhood {
    const double *values;
    int64_t offsets[AXES][5]; /* a value's place is the sum of one offset for each axis */
};

static inline struct neighbourhood neighbourhood_of(const struct box *box, const double *field,
                                                    int64_t x, int64_t y, int64_t z)
{
    struct neighbourhood it = {.values = field + box_row(box, y, z)};
    for (int i = 0; i < 5; i++) {
        it.offsets[X][i] = box_index(box, x + i - 2, box->origin[Y], box->origin[Z]);
        it.offsets[Y][i] = (i - 2) * box->row;
        it.offsets[Z][i] = (i - 2) * box->plane;
    }
    return it;
}

/* The place of the cell that is `along` cells away along one axis, and `across` along another. */
static inline int64_t place_at(const struct neighbourhood *it, int axis, int along, int other,
                               int across)
{
    return it->offsets[axis][2 + along] + it->offsets[other][2 + across] +
           it->offsets[X + Y + Z - axis - other][2];
}

/* The flux through a cell's low face (`high` = 0) or its high one (1). */
static inline __attribute__((always_inline)) double
fourth_flux(const struct neighbourhood *u, const struct neighbourhood *beta, int axis, int high)
{
    double flux = 0;
#pragma GCC unroll 2
    for (int k = 1; k < AXES; k++) {
        const int t = (axis + k) % AXES;
        const double beta_change = beta->values[place_at(beta, axis, high, t, 1)] -
                                   beta->values[place_at(beta, axis, high, t, -1)];
        const double above =
            u->values[place_at(u, axis, high, t, 1)] - u->values[place_at(u, axis, high - 1, t, 1)];
        const double below = u->values[place_at(u, axis, high, t, -1)] -
                             u->values[place_at(u, axis, high - 1, t, -1)];
        flux += beta_change * (above - below) * (1.0 / 48);
    }
    const int t = (axis + 1) % AXES;
    const double near =
        u->values[place_at(u, axis, high, t, 0)] - u->values[place_at(u, axis, high - 1, t, 0)];
    const double wide =
        u->values[place_at(u, axis, high + 1, t, 0)] - u->values[place_at(u, axis, high - 2, t, 0)];
    return flux + beta->values[place_at(beta, axis, high, t, 0)] * (15 * near - wide) * (1.0 / 12);
}

/* h^2 times the operator, on any values around the cell. */
static inline double fourth_apply(const struct box *box, const struct neighbourhood *u, int64_t x,
                                  int64_t y, int64_t z)
{
    double sum = 0;
#pragma GCC unroll 3
    for (int axis = X; axis < AXES; axis++) {
        const struct neighbourhood beta =
            neighbourhood_of(box, box->fields[FIELD_FACE_X + axis], x, y, z);
        sum -= fourth_flux(u, &beta, axis, 1) - fourth_flux(u, &beta, axis, 0);
    }
    return sum;
}

/* These two need the ghost cells of u. */
static inline double fourth_image_at(const struct box *box, int64_t x, int64_t y, int64_t z)
{
    const struct neighbourhood u = neighbourhood_of(box, box->fields[FIELD_U], x, y, z);
    return fourth_apply(box, &u, x, y, z);
}

static inline double fourth_residual_at(const struct box *box, int64_t x, int64_t y, int64_t z)
{
    return box->fields[FIELD_F][box_index(box, x, y, z)] - fourth_image_at(box, x, y, z);
}

#endif

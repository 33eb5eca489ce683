/* The 7-point operator at one cell, written plainly: for the reference, the coarsest solve and the
 * checks. The tuned loops share none of it. */
#ifndef KERNELS_MULTIGRID_STENCIL_H
#define KERNELS_MULTIGRID_STENCIL_H

#include "kernels/multigrid/pass.h"

#include <stddef.h>

/* h^2 times the operator is diagonal * u - neighbours. */
struct stencil {
    double neighbours, diagonal;
};

static inline struct stencil stencil_at(const struct box *box, int64_t x, int64_t y, int64_t z)
{
    const double *const u = box->fields[FIELD_U];
    const int64_t cell = box_index(box, x, y, z);
    const int64_t below[AXES] = {box_index(box, x - 1, y, z), cell - box->row, cell - box->plane};
    const int64_t above[AXES] = {box_index(box, x + 1, y, z), cell + box->row, cell + box->plane};
    const int64_t at[AXES] = {x, y, z};
    struct stencil stencil = {0, 0};
    for (int axis = X; axis < AXES; axis++) {
        const double *const faces = box->fields[FIELD_FACE_X + axis];
        const double low = faces != NULL ? faces[cell] : 1;
        const double high = faces != NULL ? faces[above[axis]] : 1;
        stencil.neighbours += low * u[below[axis]] + high * u[above[axis]];
        stencil.diagonal += low + high + (faces != NULL ? 0 : box_walls(box, at[axis]));
    }
    return stencil;
}

static inline double residual_at(const struct box *box, int64_t x, int64_t y, int64_t z)
{
    const struct stencil stencil = stencil_at(box, x, y, z);
    const int64_t cell = box_index(box, x, y, z);
    return box->fields[FIELD_F][cell] + stencil.neighbours -
           stencil.diagonal * box->fields[FIELD_U][cell];
}

#define FOR_EACH_CELL(region, x, y, z)                                                             \
    for (int64_t(z) = (region).low[Z]; (z) < (region).high[Z]; (z)++)                              \
        for (int64_t(y) = (region).low[Y]; (y) < (region).high[Y]; (y)++)                          \
            for (int64_t(x) = (region).low[X]; (x) < (region).high[X]; (x)++)

typedef double cell_output(const struct box *box, enum output output, int64_t x, int64_t y,
                           int64_t z);

/* The mean of eight, times four because h doubles. */
static inline void restrict_plainly(const struct box *fine, const struct box *coarse,
                                    enum output output, cell_output *value_at)
{
    FOR_EACH_CELL (coarse->own, x, y, z) {
        const struct region children = {{2 * x, 2 * y, 2 * z}, {2 * x + 2, 2 * y + 2, 2 * z + 2}};
        double sum = 0;
        FOR_EACH_CELL (children, i, j, k)
            sum += value_at(fine, output, i, j, k);
        coarse->fields[FIELD_F][box_index(coarse, x, y, z)] = sum / 2;
    }
}

#endif

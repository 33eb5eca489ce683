/* One worker's cells of one level, with a halo deep enough for a whole pass.
 *
 * A row holds its even cells, then its odd ones, so the cells of one colour fill whole vectors.
 * In the second order, cells past a Dirichlet wall stay zero, and the wall's face counts twice on
 * the diagonal: that is the same operator as a ghost cell of minus its neighbour, and needs no
 * ghost update. The fourth order has real ghost cells. */
#ifndef KERNELS_MULTIGRID_BOX_H
#define KERNELS_MULTIGRID_BOX_H

#include "kernels/multigrid/layout.h"

#define HALO 5              /* four half sweeps and a residual */
#define FOURTH_ORDER_HALO 4 /* two half sweeps, each of which reaches two cells */
#define MAX_TILE_ROWS 128

/* F is h^2 f. A face's coefficient is kept with the cell above it; the second order doubles it on a
 * wall. The fields lie at equal distances in memory, in this order, but u and the spare may swap.
 */
enum field {
    FIELD_U,
    FIELD_F,
    FIELD_FACE_X,
    FIELD_FACE_Y,
    FIELD_FACE_Z,
    FIELD_INVERSE, /* of the diagonal; only the fourth order has these last two */
    FIELD_SPARE,
    FIELD_COUNT
};

/* Rows laid out like a field's, which give the vector loops each cell's weight along x, and zero
 * for padding. INVERSE + k is one over the diagonal in a row that touches k walls in y and z. */
enum weight {
    INVERSE,
    INSIDE = INVERSE + 3, /* 1 in the box and its halo */
    OWN,                  /* 1 in the box */
    ALONG_X,              /* of the nearest coarse cell in the second order's interpolation */
    ZEROS,
    SUMS, /* the rest are scratch: for restriction, interpolation, and a column that is cut in two
           */
    BLEND,
    HANDED = BLEND + 4,
    WEIGHT_ROWS = HANDED + 2
};

#define WEIGHT_PADDING 32 /* doubles between two of those rows */

struct box {
    struct layout layout;
    bool exists;
    struct region own;
    int64_t origin[AXES]; /* the first stored cell; along x a multiple of 4 */
    int64_t half;         /* doubles in half a row, with at least one of padding */
    int64_t used;         /* of those, the ones that hold a cell in either half */
    int64_t row, plane;
    int64_t doubles;             /* in one field */
    double *fields[FIELD_COUNT]; /* NULL where the problem has no use for one */
    double *weights;
    double *ring;    /* see ring.h */
    double *widened; /* two coarse planes at this box's width, for the pass in place */
};

/* A box with no memory yet. */
struct box box_shape(const struct layout *layout, int worker);
int64_t box_weight_doubles(const struct box *box);
/* Takes zeroed memory of that size, and fills it in. */
void box_attach_weights(struct box *box, double *memory);

static inline double *box_weights(const struct box *box, int64_t which)
{
    return box->weights + which * (box->row + WEIGHT_PADDING);
}

/* The box with its halo. */
static inline struct region box_held(const struct box *box)
{
    return layout_grown(&box->layout, box->own,
                        box->layout.fourth_order ? FOURTH_ORDER_HALO : HALO);
}

static inline int64_t box_row(const struct box *box, int64_t y, int64_t z)
{
    return (z - box->origin[Z]) * box->plane + (y - box->origin[Y]) * box->row;
}

/* Cell x + 2 follows cell x. */
static inline int64_t box_index(const struct box *box, int64_t x, int64_t y, int64_t z)
{
    return box_row(box, y, z) + (x & 1) * box->half + ((x - box->origin[X]) >> 1);
}

/* Walls that a cell touches along one axis. */
static inline int box_walls(const struct box *box, int64_t coordinate)
{
    return !box->layout.periodic && (coordinate == 0 || coordinate == box->layout.n - 1);
}

#endif

/* One worker's cells of one level, with a halo deep enough for a whole pass.
 *
 * A row holds its even cells, then its odd ones, so the cells of one colour fill whole vectors.
 * In the second order, cells past a Dirichlet wall stay zero, and the wall's face counts twice on
 * the diagonal: that is the same operator as a ghost cell of minus its neighbour, and needs no
 * ghost update. The fourth order has real ghost cells. */
#ifndef KERNELS_MULTIGRID_BOX_H
#define KERNELS_MULTIGRID_BOX_H

#include "kernels/multigrid/layout.h"

#define MAX_PASS_SWEEPS 2     /* the fourth order has room for only one if the residual follows */
#define HALO 5                /* four half sweeps, and in the second order a residual */
#define FOURTH_ORDER_REACH 2  /* of the stencil */
#define FOURTH_ORDER_DRIFTS 6 /* sweeps for which u has room: those of a V-cycle */
#define MAX_TILE_ROWS 128

/* F is h^2 f. A face's coefficient is kept with the cell above it; the second order doubles it on a
 * wall. From f on, the fields lie at equal distances in memory, in this order. */
enum field { FIELD_U, FIELD_F, FIELD_FACE_X, FIELD_FACE_Y, FIELD_FACE_Z, FIELD_COUNT };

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
    double *widened;  /* two coarse planes at this box's width, for the pass in place */
    double *ring;     /* see ring.h; the fourth order's reference keeps three planes here */
    double *lowest_u; /* in the fourth order, u drifts down to here; see fourth_blocked.simd.c */
    double *wall_factors; /* see fourth_operator.h */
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

/* How far a tuned fourth-order sweep moves u. */
static inline int64_t box_drift(const struct box *box)
{
    return box->layout.fourth_order ? FOURTH_ORDER_REACH * (box->row + box->plane) : 0;
}

/* The box with its halo. */
static inline struct region box_held(const struct box *box)
{
    return layout_grown(&box->layout, box->own, HALO);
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

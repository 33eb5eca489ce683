/* A box's geometry, as in kernels/multigrid/box.h. The host defines PERIODIC and VARIABLE. */
#pragma OPENCL EXTENSION cl_khr_fp64 : enable

#define INLINE static inline __attribute__((always_inline))

INLINE long cell_at(const struct box_entry *box, int x, int y, int z)
{
    return (z - box->origin[2]) * box->plane + (long)(y - box->origin[1]) * box->row +
           (x & 1) * box->half_row + ((x - box->origin[0]) >> 1);
}

INLINE int walls_at(const struct box_entry *box, int coordinate)
{
    return !PERIODIC & ((coordinate == 0) | (coordinate == box->n - 1));
}

/* In interpolation, the parent's weight. A cell past a wall is stored as zero. */
INLINE double near_weight(const struct box_entry *fine, int coordinate)
{
    return walls_at(fine, coordinate) ? 0.5 : 0.75;
}

INLINE struct cells grown(const struct box_entry *box, struct cells cells, int depth)
{
#pragma unroll
    for (int axis = 0; axis < 3; axis++) {
        cells.low[axis] = PERIODIC ? cells.low[axis] - depth : max(cells.low[axis] - depth, 0);
        cells.high[axis] =
            PERIODIC ? cells.high[axis] + depth : min(cells.high[axis] + depth, box->n);
    }
    return cells;
}

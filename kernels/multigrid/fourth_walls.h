/* What the tuned fourth-order pass does at the walls, after it has written a block. */
#ifndef KERNELS_MULTIGRID_FOURTH_WALLS_H
#define KERNELS_MULTIGRID_FOURTH_WALLS_H

#include "common/numbers.h"
#include "common/vector.h"
#include "kernels/multigrid/fourth_ghosts.h"
#include "kernels/multigrid/fourth_operator.h"

/* A u whose red and black cells may be in different places, as they are between two half sweeps. */
struct coloured {
    double *of[2];
};

INLINE bool has_low_end(const struct box *box)
{
    return box->origin[X] == 0;
}

INLINE bool has_high_end(const struct box *box)
{
    return box->origin[X] + 2 * box->used == box->layout.n;
}

/* These scale the changes that a half sweep made by the wall factors. `old` is where its colour was
 * before. */
INLINE void mend_whole_rows(const struct box *box, double *old, int colour, int64_t low,
                            int64_t high, int64_t z)
{
    for (int64_t y = low; y < high; y++) {
        const int64_t half = ((colour + y + z) & 1) * box->half;
        const double *const factors = wall_factors_of_row(box, y, z) + half;
        double *const from = old + box_row(box, y, z) + half, *const to = from - box_drift(box);
        for (int64_t i = 0; i < box->used; i += LANES) {
            const doubles before = load_doubles(from + i);
            store_doubles(to + i,
                          before + (load_doubles(to + i) - before) * load_doubles(factors + i));
        }
    }
}

/* Of every other row, from y on. */
INLINE void mend_row_ends(const struct box *box, double *old, int colour, int64_t y, int64_t high,
                          int64_t z)
{
    const int64_t place = box_row(box, y, z) + ((colour + y + z) & 1) * box->half;
    const int64_t step = 2 * box->row, last = box->used - 1;
    const double *from = old + place, *factors = wall_factors_of_ends(box, place);
    double *to = old + place - box_drift(box);
    const bool low_end = has_low_end(box), high_end = has_high_end(box);
    for (; y < high; y += 2, from += step, factors += step, to += step) {
        if (low_end)
            to[0] = from[0] + (to[0] - from[0]) * factors[0];
        if (high_end)
            to[last] = from[last] + (to[last] - from[last]) * factors[1];
    }
}

INLINE void mend_rows(const struct box *box, double *old, int colour, int64_t low, int64_t high,
                      int64_t z)
{
    const int64_t first =
        is_near_wall(box, z) ? high : smaller(larger(low, FOURTH_ORDER_REACH), high);
    const int64_t end = larger(first, smaller(high, box->layout.n - FOURTH_ORDER_REACH));
    mend_whole_rows(box, old, colour, low, first, z);
    for (int64_t y = first; y < first + 2; y++)
        mend_row_ends(box, old, colour, y, end, z);
    mend_whole_rows(box, old, colour, end, high, z);
}

/* For doubles and for vectors. */
#define GHOST(side, u)                                                                             \
    (QUARTIC_GHOSTS.side[0] * (u)[0] + QUARTIC_GHOSTS.side[1] * (u)[1] +                           \
     QUARTIC_GHOSTS.side[2] * (u)[2] + QUARTIC_GHOSTS.side[3] * (u)[3])

/* From the first and second cell at a wall. `inward` leads to the next cell of the same colour. */
INLINE void extrapolate_cell(double *first, double *second, int64_t inward)
{
    const double u[GHOST_REACH] = {first[0], second[0], first[inward], second[inward]};
    first[-inward] = GHOST(far, u);
    second[-inward] = GHOST(near, u);
}

/* Of every other row of a plane, from y on: these have their colours in the same halves. */
INLINE void fill_row_ends(const struct box *box, struct coloured u, int64_t y, int64_t high,
                          int64_t z)
{
    double *even = u.of[(y + z) & 1] + box_row(box, y, z);
    double *odd = u.of[(y + z + 1) & 1] + box_row(box, y, z) + box->half;
    const int64_t step = 2 * box->row, last = box->used - 1;
    const bool low_end = has_low_end(box), high_end = has_high_end(box);
    for (; y < high; y += 2, even += step, odd += step) {
        if (low_end)
            extrapolate_cell(even, odd, 1);
        if (high_end)
            extrapolate_cell(odd + last, even + last, -1);
    }
}

/* Fills the two rows past a wall from the row (y, z) at it. The next row is `inward` doubles on. */
static void fill_past_wall(const struct box *box, struct coloured u, int64_t y, int64_t z,
                           int64_t inward)
{
    const int64_t used = box->used;
    for (int64_t odd = 0; odd < 2; odd++) {
        const int64_t place = box_row(box, y, z) + odd * box->half;
        double *const first = u.of[(odd + y + z) & 1] + place;
        double *const second = u.of[(odd + y + z + 1) & 1] + place + inward;
        for (int64_t i = 0; i < used; i += LANES) {
            const doubles cells[GHOST_REACH] = {load_doubles(first + i), load_doubles(second + i),
                                                load_doubles(first + i + 2 * inward),
                                                load_doubles(second + i + 2 * inward)};
            store_doubles(first + i - 2 * inward, GHOST(far, cells));
            store_doubles(second + i - 2 * inward, GHOST(near, cells));
        }
        const int64_t edge = odd ? -1 : used; /* the near ghost along x */
        extrapolate_cell(first + edge, second + edge, 2 * inward);
    }
}

/* The ghosts past the walls that a block touches. It must hold their rules' cells. */
static void fill_walls(const struct box *box, struct coloured u, const struct region *block)
{
    const int64_t n = box->layout.n, low = block->low[Y], high = block->high[Y];
    for (int64_t z = block->low[Z]; z < block->high[Z]; z++) {
        for (int64_t y = low; y < low + 2; y++)
            fill_row_ends(box, u, y, high, z);
        if (low == 0)
            fill_past_wall(box, u, 0, z, box->row);
        if (high == n)
            fill_past_wall(box, u, n - 1, z, -box->row);
    }
    if (block->low[Z] > 0 && block->high[Z] < n)
        return;
    for (int64_t y = low - (low == 0); y < high + (high == n); y++) {
        if (block->low[Z] == 0)
            fill_past_wall(box, u, y, 0, box->plane);
        if (block->high[Z] == n)
            fill_past_wall(box, u, y, n - 1, -box->plane);
    }
}

#endif

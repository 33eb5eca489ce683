/* The inner loops of the tuned fourth-order pass, each over one row. */
#ifndef KERNELS_MULTIGRID_FOURTH_ROW_H
#define KERNELS_MULTIGRID_FOURTH_ROW_H

#include "kernels/multigrid/fourth_interpolation.h"
#include "kernels/multigrid/restriction.h"

/* The cells of one colour in a row, which fill one half of it. Distances are in bytes, so that one
 * register and one pointer make an address. */
struct run {
    const double *same, *other; /* the place of these cells in the field of each colour */
    const double *f;
    int64_t apart;                /* from f to the faces of x, and so on to the next field */
    int64_t down[AXES], up[AXES]; /* to a neighbour */
};

INLINE struct run run_of(const struct box *box, struct coloured u, int colour, int64_t y, int64_t z)
{
    const int64_t odd = (colour + y + z) & 1;
    const int64_t place = box_row(box, y, z) + odd * box->half;
    struct run run = {
        .same = u.of[colour] + place,
        .other = u.of[1 - colour] + place,
        .f = box->fields[FIELD_F] + place,
        .apart = 8 * (box->fields[FIELD_FACE_X] - box->fields[FIELD_F]),
        .down = {8 * (odd ? -box->half : box->half - 1), -8 * box->row, -8 * box->plane},
        .up = {0, 8 * box->row, 8 * box->plane}};
    UNROLL
    for (int axis = X; axis < AXES; axis++) {
        OPAQUE(run.down[axis]);
        OPAQUE(run.up[axis]);
    }
    run.up[X] = run.down[X] + 8;
    return run;
}

INLINE const double *beside(const double *cell, int64_t bytes)
{
    return (const double *)((const char *)cell + bytes);
}

/* The same, as a pointer that stays in a register. */
INLINE const double *pinned(const double *cell, int64_t bytes)
{
    return moved(beside(cell, bytes), 0);
}

/* The values one cell below and above along an axis. */
struct pair {
    doubles low, high;
};

INLINE struct pair pair_at(const struct run *run, const double *cell, int axis)
{
    return (struct pair){load_doubles(beside(cell, run->down[axis])),
                         load_doubles(beside(cell, run->up[axis]))};
}

INLINE doubles change_along(const struct run *run, const double *cell, int axis)
{
    const struct pair pair = pair_at(run, cell, axis);
    return pair.high - pair.low;
}

/* The terms of the four faces of axes a and b that differentiate along the other of the two.
 * They share the four diagonal neighbours in that plane. */
INLINE doubles cross_terms(const struct run *run, const double *same, const double *faces[AXES][2],
                           int a, int b, const doubles slope[AXES])
{
    const double *const below = pinned(same, run->down[a]);
    const struct pair low = pair_at(run, below, b);
    const struct pair high = pair_at(run, a == X ? below + 1 : pinned(same, run->up[a]), b);
    return change_along(run, faces[a][0], b) * (low.high - low.low - slope[b]) +
           change_along(run, faces[a][1], b) * (high.high - high.low - slope[b]) +
           change_along(run, faces[b][0], a) * (high.low - low.low - slope[a]) +
           change_along(run, faces[b][1], a) * (high.high - low.high - slope[a]);
}

/* f - h^2 A u, at the vector from entry i. */
INLINE doubles residual_of(const struct run *run, int64_t i)
{
    const double *const same = moved(run->same, i), *const other = moved(run->other, i);
    const double *const f = moved(run->f, i);
    const doubles centre = 15 * load_doubles(same);
    const double *faces[AXES][2];
    doubles slope[AXES];
    doubles straight = 12 * load_doubles(f);
    UNROLL
    for (int axis = X; axis < AXES; axis++) {
        faces[axis][0] = pinned(axis == X ? f : faces[axis - 1][0], run->apart);
        faces[axis][1] = pinned(faces[axis][0], run->up[axis]);
        const struct pair near = pair_at(run, other, axis);
        const double *const far_low = axis == X ? same - 1 : beside(same, 2 * run->down[axis]);
        const double *const far_high = axis == X ? same + 1 : beside(same, 2 * run->up[axis]);
        const doubles both = near.low + near.high - centre;
        straight += load_doubles(faces[axis][0]) * (14 * near.low + (both - load_doubles(far_low)));
        straight +=
            load_doubles(faces[axis][1]) * (14 * near.high + (both - load_doubles(far_high)));
        slope[axis] = near.high - near.low;
    }
    const doubles cross = cross_terms(run, same, faces, Y, Z, slope) + 4 * straight;
    return (1.0 / 48) * (cross + cross_terms(run, same, faces, X, Y, slope) +
                         cross_terms(run, same, faces, X, Z, slope));
}

/* Meanwhile it fetches the whole row that is `ahead` doubles on. The two colours share the fields
 * between them, so that memory is equally busy during both. */
INLINE void smooth_row(const struct box *box, struct coloured from, double *to, int colour,
                       int64_t y, int64_t z, int64_t ahead)
{
    static const int FETCHED[2][4] = {{FIELD_U, FIELD_F, FIELD_FACE_X},
                                      {FIELD_FACE_Y, FIELD_FACE_Z, FIELD_INVERSE, FIELD_SPARE}};
    const struct run run = run_of(box, from, colour, y, z);
    const double *const inverse = beside(run.f, (FIELD_INVERSE - FIELD_F) * run.apart);
    const int64_t next = box_row(box, y, z) + ahead;
    to += run.same - from.of[colour];
    for (int64_t i = 0; i < box->used; i += LANES) {
        OPAQUE(i);
        UNROLL
        for (int k = 0; k < 3 + colour; k++) {
            UNROLL
            for (int64_t line = 0; line < 2 * LANES; line += 8)
                __builtin_prefetch(box->fields[FETCHED[colour][k]] + next + 2 * i + line);
        }
        store_doubles(to + i, load_doubles(run.same + i) +
                                  load_doubles(inverse + i) * residual_of(&run, i));
    }
}

/* Adds the residual of one colour to the `earlier` sums, or else takes its maximum. */
INLINE doubles residual_row(const struct box *box, int colour, int64_t y, int64_t z,
                            const double *earlier, doubles max)
{
    const struct run run = run_of(box, coloured_as_one(box->fields[FIELD_U]), colour, y, z);
    const int64_t odd = (colour + y + z) & 1;
    const double *const own = box_weights(box, OWN) + odd * box->half;
    double *const sums = box_weights(box, SUMS);
    for (int64_t i = 0; i < box->used; i += STRIP * LANES) {
        OPAQUE(i);
        const double *const faces = moved(beside(run.f, run.apart) + 3 * box->plane, i);
        __builtin_prefetch(run.f + 2 * box->plane + i);
        __builtin_prefetch(run.same + 4 * box->plane + i);
        UNROLL
        for (int axis = X; axis < AXES; axis++)
            __builtin_prefetch(beside(faces, axis * run.apart));
        FOR_STRIP(k)
        {
            const int64_t j = i + k * LANES;
            const doubles residual = residual_of(&run, j);
            if (earlier != NULL)
                store_doubles(sums + j, load_doubles(earlier + j) + residual);
            else
                max = larger_magnitude(max, residual * load_doubles(own + j));
        }
    }
    return max;
}

/* Interpolates along y and z into a coarse row in the order of x, and then along x. */
INLINE void interpolate_row(const struct box *fine, const struct box *coarse, enum start how,
                            int64_t y, int64_t z)
{
    const int reach = interpolation_reach(how);
    double *const line = box_weights(fine, BLEND);
    const double *const parents =
        coarse->fields[FIELD_U] + box_index(coarse, fine->origin[X] / 2, y >> 1, z >> 1);
    const int64_t row = y & 1 ? -coarse->row : coarse->row;
    const int64_t plane = z & 1 ? -coarse->plane : coarse->plane;
    for (int64_t i = -1; 2 * i < fine->used + 2; i += LANES) {
        doubles halves[2] = {{0}};
        UNROLL
        for (int k = -2 * reach; k < 2 * reach + 2; k++) {
            const double *at = parents + i + (k >> 1) * plane + (k & 1) * coarse->half;
            OPAQUE(at);
            doubles sum = load_doubles(at);
            UNROLL
            for (int j = 1; j <= reach; j++)
                sum += interpolation_weight(how, 0, j) *
                       (load_doubles(at + j * row) - load_doubles(at - j * row));
            halves[k & 1] += interpolation_weight(how, 0, k >> 1) * sum;
        }
        store_doubles(line + 2 * i, SHUFFLE(words, halves[0], halves[1], ZIP_LOW));
        store_doubles(line + 2 * i + LANES, SHUFFLE(words, halves[0], halves[1], ZIP_HIGH));
    }
    double *const even = fine->fields[FIELD_U] + box_row(fine, y, z);
    double *const odd = even + fine->half;
    for (int64_t i = 0; i < fine->used; i += LANES) {
        const doubles parent = load_doubles(line + i);
        doubles slope = {0};
        __builtin_prefetch(even + fine->plane + 2 * i);
        UNROLL
        for (int j = 1; j <= reach; j++)
            slope += interpolation_weight(how, 0, j) *
                     (load_doubles(line + i + j) - load_doubles(line + i - j));
        const bool adds = how == START_CORRECT;
        store_doubles(even + i, adds ? load_doubles(even + i) + (parent + slope) : parent + slope);
        store_doubles(odd + i, adds ? load_doubles(odd + i) + (parent - slope) : parent - slope);
    }
}

#endif

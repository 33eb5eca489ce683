/* The inner loops of the tuned fourth-order pass, each over one row. */
#ifndef KERNELS_MULTIGRID_FOURTH_ROW_H
#define KERNELS_MULTIGRID_FOURTH_ROW_H

#include "kernels/multigrid/fourth_interpolation.h"
#include "kernels/multigrid/restriction.h"

/* The cells of one colour in a row, which fill one half of it. */
struct run {
    const double *same, *other; /* the place of these cells in the field of each colour */
    const double *f;            /* the other fields that do not change follow at equal distances */
    int64_t apart;
    int64_t west; /* from a cell to its neighbour below in x; the one above follows that */
    int64_t row, plane;
};

INLINE struct run run_of(const struct box *box, struct coloured u, int colour, int64_t y, int64_t z)
{
    const int64_t odd = (colour + y + z) & 1;
    const int64_t place = box_row(box, y, z) + odd * box->half;
    return (struct run){.same = u.of[colour] + place,
                        .other = u.of[1 - colour] + place,
                        .f = box->fields[FIELD_F] + place,
                        .apart = box->fields[FIELD_FACE_X] - box->fields[FIELD_F],
                        .west = odd ? -box->half : box->half - 1,
                        .row = box->row,
                        .plane = box->plane};
}

/* The values one cell below and above along an axis. */
struct pair {
    doubles low, high;
};

INLINE struct pair pair_at(const struct run *run, const double *cell, int axis)
{
    OPAQUE(cell);
    if (axis == X)
        return (struct pair){load_doubles(cell + run->west), load_doubles(cell + run->west + 1)};
    const int64_t stride = axis == Y ? run->row : run->plane;
    return (struct pair){load_doubles(cell - stride), load_doubles(cell + stride)};
}

INLINE doubles change_along(const struct run *run, const double *cell, int axis)
{
    const struct pair pair = pair_at(run, cell, axis);
    return pair.high - pair.low;
}

INLINE int64_t step_along(const struct run *run, int axis, bool up)
{
    if (axis == X)
        return run->west + up;
    return (up ? 1 : -1) * (axis == Y ? run->row : run->plane);
}

/* The terms of the four faces of axes a and b that differentiate along the other of the two. They
 * share the four diagonal neighbours in that plane. */
INLINE doubles cross_terms(const struct run *run, int64_t i, int a, int b,
                           const doubles slope[AXES])
{
    const double *const faces_a = run->f + i + (1 + a) * run->apart;
    const double *const faces_b = run->f + i + (1 + b) * run->apart;
    const struct pair low = pair_at(run, run->same + i + step_along(run, a, false), b);
    const struct pair high = pair_at(run, run->same + i + step_along(run, a, true), b);
    return (change_along(run, faces_a, b) * (low.high - low.low - slope[b]) +
            change_along(run, faces_a + step_along(run, a, true), b) *
                (high.high - high.low - slope[b])) +
           (change_along(run, faces_b, a) * (high.low - low.low - slope[a]) +
            change_along(run, faces_b + step_along(run, b, true), a) *
                (high.high - low.high - slope[a]));
}

/* f - h^2 A u, at the vector from entry i. */
INLINE doubles residual_of(const struct run *run, int64_t i)
{
    const double *same = run->same + i;
    OPAQUE(same);
    const doubles centre = 15 * load_doubles(same);
    doubles slope[AXES];
    doubles straight = {0};
    UNROLL
    for (int axis = X; axis < AXES; axis++) {
        const double *faces = run->f + i + (1 + axis) * run->apart;
        OPAQUE(faces);
        const int64_t two = axis == X ? 1 : 2 * step_along(run, axis, true);
        const struct pair near = pair_at(run, run->other + i, axis);
        const doubles low = load_doubles(faces) *
                            ((15 * near.low - centre) + (near.high - load_doubles(same - two)));
        straight = (axis == X ? low : straight + low) +
                   load_doubles(faces + step_along(run, axis, true)) *
                       ((15 * near.high - centre) + (near.low - load_doubles(same + two)));
        slope[axis] = near.high - near.low;
    }
    doubles residual = load_doubles(run->f + i) + (1.0 / 12) * straight;
    residual += (1.0 / 48) * cross_terms(run, i, X, Y, slope);
    residual += (1.0 / 48) * cross_terms(run, i, X, Z, slope);
    return residual + (1.0 / 48) * cross_terms(run, i, Y, Z, slope);
}

/* Fetches what this row of the next plane will be the first to read. Each half of a row of u and of
 * the faces is read by several rows, so those are fetched whole. */
INLINE void prefetch_next_plane(const struct run *run, int64_t odd, int64_t half, int64_t i)
{
    const double *faces = run->f - odd * half + 2 * run->plane + 2 * i;
    OPAQUE(faces);
    UNROLL
    for (int64_t line = 0; line < 2 * LANES; line += 8) {
        UNROLL
        for (int axis = X; axis < AXES; axis++)
            __builtin_prefetch(faces + (1 + axis) * run->apart + line);
    }
    const int64_t next = run->plane + (1 - 2 * odd) * half + i;
    __builtin_prefetch(run->same + 2 * run->plane + next);
    __builtin_prefetch(run->other + 2 * run->plane + i);
    __builtin_prefetch(run->f + next);
    __builtin_prefetch(run->f + next + (FIELD_INVERSE - FIELD_F) * run->apart);
}

INLINE void smooth_row(const struct box *box, struct coloured from, double *to, int colour,
                       int64_t y, int64_t z)
{
    const struct run run = run_of(box, from, colour, y, z);
    const int64_t odd = (colour + y + z) & 1;
    const double *const inverse = run.f + (FIELD_INVERSE - FIELD_F) * run.apart;
    to += run.same - from.of[colour];
    for (int64_t i = 0; i < box->used; i += LANES) {
        OPAQUE(i);
        prefetch_next_plane(&run, odd, box->half, i);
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
    for (int64_t i = 0; i < box->used; i += LANES) {
        OPAQUE(i);
        const double *ahead = run.f + 3 * run.plane + i;
        OPAQUE(ahead);
        __builtin_prefetch(ahead - run.plane);
        __builtin_prefetch(run.same + 4 * run.plane + i);
        UNROLL
        for (int axis = X; axis < AXES; axis++)
            __builtin_prefetch(ahead + (1 + axis) * run.apart);
        const doubles residual = residual_of(&run, i);
        if (earlier != NULL)
            store_doubles(sums + i, load_doubles(earlier + i) + residual);
        else
            max = larger_magnitude(max, residual * load_doubles(own + i));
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

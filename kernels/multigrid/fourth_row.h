/* The inner loop of the tuned fourth-order pass, which applies the operator to half a row. */
#ifndef KERNELS_MULTIGRID_FOURTH_ROW_H
#define KERNELS_MULTIGRID_FOURTH_ROW_H

#include "kernels/multigrid/fourth_fetch.h"
#include "kernels/multigrid/fourth_operator.h"

#include <stddef.h>

/* In bytes, and in both directions, so that a pointer and one register make an address. */
struct strides {
    int64_t half[2], plane[2];
    int64_t field; /* from f to the faces of x, and so on to the next field */
    int64_t used;
};

/* The cells of one colour in a row fill its even half or its `odd` one. */
struct run {
    struct strides strides;
    int odd;
    const double *same, *other; /* the place of these cells in the field of each colour */
    const double *f;
};

INLINE struct strides strides_of(const struct box *box)
{
    return (struct strides){{-8 * box->half, 8 * box->half},
                            {-8 * box->plane, 8 * box->plane},
                            8 * (box->fields[FIELD_FACE_X] - box->fields[FIELD_F]),
                            8 * box->used};
}

INLINE const double *beside(const double *cell, int64_t bytes)
{
    return (const double *)((const char *)cell + bytes);
}

INLINE const double *stepped(const double *cell, const int64_t stride[2], int steps)
{
    return beside(cell, steps < 0 ? -steps * stride[0] : steps * stride[1]);
}

/* The values `i` cells along axis a and `j` along axis b from those at `place`. */
INLINE doubles at(const struct run *run, const double *place, int a, int i, int b, int j)
{
    const int x = run->odd + (a == X) * i + (b == X) * j;
    const int planes = (a == Z) * i + (b == Z) * j;
    int halves = (x & 1) - run->odd + 2 * ((a == Y) * i + (b == Y) * j);
    place = stepped(place, run->strides.plane, planes);
    if (halves == 3 || halves == -3) { /* no address scales a register by 3 */
        place = moved(stepped(place, run->strides.half, halves / 3), 0);
        halves -= halves / 3;
    } else if (planes != 0 && halves != 0) {
        OPAQUE(place);
    }
    return load_doubles(stepped(place, run->strides.half, halves) + (x >> 1));
}

/* Holds a vector in a register, where the compiler would load it for each use. */
INLINE doubles kept(doubles vector)
{
#if defined(__AVX512F__) || (defined(__AVX2__) && VECTOR_BYTES <= 32)
    __asm__("" : "+v"(vector));
#endif
    return vector;
}

/* Adds the terms of the four faces of axes a and b that differentiate along the other of the two.
 * They share the four diagonal neighbours in that plane. */
INLINE doubles add_cross(const struct run *run, const double *const faces[AXES],
                         const doubles slope[AXES], int a, int b, doubles sum)
{
    const doubles ll = kept(at(run, run->same, a, -1, b, -1));
    const doubles lh = kept(at(run, run->same, a, -1, b, 1));
    const doubles hl = kept(at(run, run->same, a, 1, b, -1));
    const doubles hh = kept(at(run, run->same, a, 1, b, 1));
    sum += (at(run, faces[a], a, 0, b, 1) - at(run, faces[a], a, 0, b, -1)) * (lh - ll - slope[b]);
    sum += (at(run, faces[a], a, 1, b, 1) - at(run, faces[a], a, 1, b, -1)) * (hh - hl - slope[b]);
    sum += (at(run, faces[b], b, 0, a, 1) - at(run, faces[b], b, 0, a, -1)) * (hl - ll - slope[a]);
    sum += (at(run, faces[b], b, 1, a, 1) - at(run, faces[b], b, 1, a, -1)) * (hh - lh - slope[a]);
    return sum;
}

/* The cells as relaxed with no wall near, or else their residual. Relaxing replaces a cell by what
 * its neighbours give, so it leaves out the cell's own term. */
INLINE doubles result_of(const struct run *run, bool relaxes)
{
    const doubles centre = relaxes ? (doubles){0} : load_doubles(run->same);
    const double *faces[AXES];
    doubles slope[AXES], straight = 12 * load_doubles(run->f), diagonal = -(doubles){0};
    UNROLL
    for (int a = X; a < AXES; a++) {
        faces[a] = moved(beside(a == X ? run->f : faces[a - 1], run->strides.field), 0);
        const doubles low = kept(at(run, run->other, a, -1, a, 0));
        const doubles high = kept(at(run, run->other, a, 1, a, 0));
        const doubles low_face = kept(at(run, faces[a], a, 0, a, 0));
        const doubles high_face = kept(at(run, faces[a], a, 1, a, 0));
        straight += low_face * (15 * (low - centre) + (high - at(run, run->same, a, -2, a, 0)));
        straight += high_face * (15 * (high - centre) + (low - at(run, run->same, a, 2, a, 0)));
        slope[a] = high - low;
        diagonal += low_face + high_face;
    }
    const doubles scale =
        relaxes ? kept(1 / (48 * DIAGONAL_WEIGHT) / diagonal) : 1.0 / 48 + (doubles){0};
    const doubles along_x = add_cross(run, faces, slope, X, Y, -(doubles){0});
    return scale * (add_cross(run, faces, slope, Y, Z, 4 * straight) +
                    add_cross(run, faces, slope, X, Z, along_x));
}

INLINE void half_row(struct run run, bool relaxes, double *to, struct fetch *fetch)
{
    const double *const end = beside(run.same, run.strides.used);
    const ptrdiff_t to_from_same = to - run.same;
    struct cursor cursor = fetch->cursor;
    for (; run.same < end; run.same += LANES, run.other += LANES, run.f += LANES) {
        OPAQUE(run.same);
        OPAQUE(run.other);
        OPAQUE(run.f);
        UNROLL
        for (int way = 0; way < 2; way++) {
            OPAQUE(run.strides.half[way]);
            OPAQUE(run.strides.plane[way]);
        }
        fetch_some(&cursor);
        store_doubles((double *)run.same + to_from_same, result_of(&run, relaxes));
    }
    fetch_resume(fetch, cursor);
}

/* The loop needs every register, so each kind of it is a function of its own. */
typedef void row_loop(const struct strides *strides, const double *same, const double *other,
                      const double *f, double *to, struct fetch *fetch);
#define ROW_LOOP(name, odd, relaxes)                                                               \
    static __attribute__((noinline)) void name(const struct strides *strides, const double *same,  \
                                               const double *other, const double *f, double *to,   \
                                               struct fetch *fetch)                                \
    {                                                                                              \
        half_row((struct run){*strides, odd, same, (relaxes) ? other : same, f}, relaxes, to,      \
                 fetch);                                                                           \
    }
ROW_LOOP(relax_even, 0, true)
ROW_LOOP(relax_odd, 1, true)
ROW_LOOP(residual_even, 0, false)
ROW_LOOP(residual_odd, 1, false)

#endif

/* The vector loops of restriction, which the tuned passes of both orders share. */
#ifndef KERNELS_MULTIGRID_RESTRICTION_H
#define KERNELS_MULTIGRID_RESTRICTION_H

#include "common/vector.h"
#include "kernels/multigrid/box.h"

/* Hides where a pointer came from. The compiler would otherwise keep one for every access of a
 * stencil, forty or more, and fetch each from the stack. */
#define OPAQUE(pointer) __asm__("" : "+r"(pointer))

/* A loop takes so many vectors at once: with AVX2 or AVX-512, a cache line. */
#define STRIP ((int64_t)(LANES < 8 ? 2 : 1))
#define FOR_STRIP(k)                                                                               \
    UNROLL                                                                                         \
    for (int64_t k = 0; (k) < STRIP; (k)++)

INLINE const double *moved(const double *from, int64_t by)
{
    const double *to = from + by;
    OPAQUE(to);
    return to;
}

INLINE doubles larger_magnitude(doubles max, doubles value)
{
    const doubles magnitude = (doubles)((words)value & INT64_MAX);
    const words is_larger = (words)(magnitude > max);
    return (doubles)(((words)magnitude & is_larger) | ((words)max & ~is_larger));
}

INLINE double largest_lane(doubles values)
{
    double max = values[0];
    for (int lane = 1; lane < LANES; lane++)
        max = values[lane] > max ? values[lane] : max;
    return max;
}

/* Entry i of a fine half row is a child of coarse cell i, so the sums of four fine rows are one
 * coarse row in the order of x. This stores them in the two halves of the row that covers (y, z),
 * and fetches the row that is `ahead` doubles on. */
INLINE void store_coarse_row(const struct box *fine, const struct box *coarse, const double *sums,
                             int64_t y, int64_t z, int64_t ahead)
{
    double *const even =
        coarse->fields[FIELD_F] + box_index(coarse, fine->origin[X] / 2, y >> 1, z >> 1);
    double *const odd = even + coarse->half;
    const int64_t used = fine->used;
    for (int64_t i = 0; i < used; i += 2 * LANES) {
        UNROLL
        for (int64_t line = 0; line < 2 * LANES; line += 8)
            __builtin_prefetch(even + ahead + i + line);
        const doubles low = load_doubles(sums + i);
        const doubles high = load_doubles(sums + i + LANES);
        store_doubles(even + i / 2, 0.5 * SHUFFLE(words, low, high, EVEN_LANES));
        store_doubles(odd + i / 2, 0.5 * SHUFFLE(words, low, high, ODD_LANES));
    }
}

/* Returns the maximum of |f| if it `takes_norm`. */
INLINE double restrict_f(const struct box *fine, const struct box *coarse, bool takes_norm)
{
    double *const sums = box_weights(fine, SUMS);
    const int64_t half = fine->half, plane = fine->plane, used = fine->used;
    doubles max[2] = {{0}};
    for (int64_t z = fine->own.low[Z]; z < fine->own.high[Z]; z += 2) {
        for (int64_t y = fine->own.low[Y]; y < fine->own.high[Y]; y += 2) {
            const double *const rows = fine->fields[FIELD_F] + box_row(fine, y, z);
            for (int64_t i = 0; i < used; i += LANES) {
                doubles sum = {0};
                UNROLL
                for (int64_t part = 0; part < 8; part++) {
                    const double *const pair = rows + part / 4 * plane;
                    const doubles f = load_doubles(pair + part % 4 * half + i);
                    if (part % 4 * VECTOR_BYTES % 64 == 0)
                        __builtin_prefetch(pair + 4 * half + 4 * i + part % 4 * LANES);
                    sum += f;
                    if (takes_norm)
                        max[part % 2] = larger_magnitude(max[part % 2], f);
                }
                store_doubles(sums + i, sum);
            }
            store_coarse_row(fine, coarse, sums, y, z, 2 * coarse->row);
        }
    }
    return largest_lane(larger_magnitude(max[0], max[1]));
}

#endif

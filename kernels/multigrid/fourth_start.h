/* The first stage of the tuned fourth-order pass. */
#ifndef KERNELS_MULTIGRID_FOURTH_START_H
#define KERNELS_MULTIGRID_FOURTH_START_H

#include "kernels/multigrid/fourth_interpolation.h"
#include "kernels/multigrid/restriction.h"

/* Along one axis, the low child is the parent plus the slope, and the high one minus it. */
INLINE doubles slope_at(enum start how, const double *parent, int64_t stride)
{
    doubles slope = -(doubles){0};
    UNROLL
    for (int j = 1; j <= interpolation_reach(how); j++)
        slope += interpolation_weight(how, 0, j) *
                 (load_doubles(parent + j * stride) - load_doubles(parent - j * stride));
    return slope;
}

/* A vector of coarse cells, interpolated along y and z to the four fine rows that they cover. */
INLINE void interpolate_across(const struct box *coarse, enum start how, const double *parent,
                               doubles rows[4])
{
    const doubles middle = load_doubles(parent), along_y = slope_at(how, parent, coarse->row);
    const doubles along_z = slope_at(how, parent, coarse->plane);
    doubles twist = -(doubles){0};
    UNROLL
    for (int k = 1; k <= interpolation_reach(how); k++)
        twist += interpolation_weight(how, 0, k) *
                 (slope_at(how, moved(parent, k * coarse->plane), coarse->row) -
                  slope_at(how, moved(parent, -k * coarse->plane), coarse->row));
    __builtin_prefetch(parent + (interpolation_reach(how) + 1) * coarse->plane, 0, 2);
    rows[0] = (middle + along_z) + (along_y + twist);
    rows[1] = (middle + along_z) - (along_y + twist);
    rows[2] = (middle - along_z) + (along_y - twist);
    rows[3] = (middle - along_z) - (along_y - twist);
}

/* The four rows from an even y and z: first into coarse rows in the order of x, then along x. */
INLINE void interpolate_rows(const struct box *fine, const struct box *coarse, enum start how,
                             int64_t y, int64_t z)
{
    const double *const parents =
        coarse->fields[FIELD_U] + box_index(coarse, fine->origin[X] / 2, y >> 1, z >> 1);
    for (int64_t i = -1; 2 * i < fine->used + 2; i += LANES) {
        doubles even[4], odd[4];
        interpolate_across(coarse, how, moved(parents, i), even);
        interpolate_across(coarse, how, moved(parents, i + coarse->half), odd);
        UNROLL
        for (int k = 0; k < 4; k++) {
            double *const line = box_weights(fine, BLEND + k) + 2 * i;
            store_doubles(line, SHUFFLE(words, even[k], odd[k], ZIP_LOW));
            store_doubles(line + LANES, SHUFFLE(words, even[k], odd[k], ZIP_HIGH));
        }
    }
    for (int k = 0; k < 4; k++) {
        const double *const line = box_weights(fine, BLEND + k);
        double *const even = fine->fields[FIELD_U] + box_row(fine, y + k % 2, z + k / 2);
        double *const odd = even + fine->half;
        for (int64_t i = 0; i < fine->used; i += LANES) {
            const doubles parent = load_doubles(line + i), slope = slope_at(how, line + i, 1);
            const doubles low = parent + slope, high = parent - slope;
            store_doubles(even + i, how == START_CORRECT ? load_doubles(even + i) + low : low);
            store_doubles(odd + i, how == START_CORRECT ? load_doubles(odd + i) + high : high);
        }
    }
}

/* A block that is interpolated has even bounds. */
static void start_block(const struct box *fine, const struct box *coarse, enum start how,
                        const struct region *block)
{
    const struct box box = *fine; /* a copy, which the compiler knows that no store changes */
    const int64_t low = block->low[Y], high = block->high[Y];
    if (how == START_ZERO) {
        for (int64_t z = block->low[Z]; z < block->high[Z]; z++)
            memset(box.fields[FIELD_U] + box_row(&box, low, z), 0,
                   8 * (size_t)((high - low) * box.row - 1)); /* up to the next row's ghost */
    } else if (how != START_KEEP) {
        const struct box parents = *coarse;
        for (int64_t z = block->low[Z]; z < block->high[Z]; z += 2) {
            for (int64_t y = low; y < high; y += 2) {
                if (how == START_CORRECT)
                    interpolate_rows(&box, &parents, START_CORRECT, y, z);
                else
                    interpolate_rows(&box, &parents, START_INTERPOLATE, y, z);
            }
        }
    }
}

#endif

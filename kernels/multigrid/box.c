#include "kernels/multigrid/box.h"

#include "common/numbers.h"

#define LINE INT64_C(8) /* doubles */
#define PAGE (64 * LINE)
#define PLANE_SKEW (21 * LINE)

struct box box_shape(const struct layout *layout, int worker)
{
    struct box box = {.layout = *layout};
    box.exists = layout_region(layout, worker, &box.own);
    if (!box.exists)
        return box;
    const struct region held = layout_grown(layout, box.own, HALO);
    box.origin[X] = held.low[X] & ~INT64_C(3);
    box.origin[Y] = held.low[Y] - 1;
    box.origin[Z] = held.low[Z] - 1;
    box.used = divide_up(held.high[X] - box.origin[X], 2);
    /* Restriction writes whole vectors, which start off a line where the row has a halo. */
    box.half = round_up(box.used + 1, LINE) + (held.low[X] < box.own.low[X] ? LINE : 0);
    box.row = 2 * box.half;
    box.plane = box.row * (held.high[Y] + 1 - box.origin[Y]);
    /* Planes that start at the same place in a page fight over the same sets of the cache. */
    box.plane += (PLANE_SKEW - box.plane % PAGE + PAGE) % PAGE;
    box.doubles = box.plane * (held.high[Z] + 1 - box.origin[Z]);
    return box;
}

int64_t box_weight_doubles(const struct box *box)
{
    return WEIGHT_ROWS * box->row;
}

void box_attach_weights(struct box *box, double *memory)
{
    const struct region held = layout_grown(&box->layout, box->own, HALO);
    box->weights = memory;
    for (int64_t x = held.low[X]; x < held.high[X]; x++) {
        double *const cell = memory + box_index(box, x, box->origin[Y], box->origin[Z]);
        const int walls = box_walls(box, x);
        for (int other = 0; other < DIAGONAL - INVERSE; other++)
            cell[(INVERSE + other) * box->row] = 1.0 / (6 + walls + other);
        cell[DIAGONAL * box->row] = 6 + walls;
        cell[INSIDE * box->row] = 1;
        cell[NEAR * box->row] = walls ? 0.5 : 0.75;
        cell[FAR * box->row] = walls ? 0 : 0.25;
    }
}

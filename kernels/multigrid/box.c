#include "kernels/multigrid/box.h"

#include "common/numbers.h"

#define LINE INT64_C(8) /* doubles */
#define PAGE (64 * LINE)
#define PLANE_SKEW (21 * LINE)

static int64_t half_row_doubles(const struct box *box, const struct region *held)
{
    /* A line that no vector loop writes holds the ghost cells on either side. */
    if (box->layout.fourth_order)
        return round_up(box->used, LINE) + (held->low[X] < box->own.low[X] ? 2 : 1) * LINE;
    /* Restriction writes whole vectors, which start off a line where the row has a halo. */
    return round_up(box->used + 1, LINE) + (held->low[X] < box->own.low[X] ? LINE : 0);
}

struct box box_shape(const struct layout *layout, int worker)
{
    struct box box = {.layout = *layout};
    box.exists = layout_region(layout, worker, &box.own);
    if (!box.exists)
        return box;
    const struct region held = box_held(&box);
    /* The fourth order has two ghost layers, and below them the rows into which u drifts. A row's
     * first ghost lies in the row before it. */
    const int64_t spare_planes = layout->fourth_order ? 2 : 1;
    const int64_t spare_rows = layout->fourth_order ? 3 : 1;
    box.origin[X] = held.low[X] & ~INT64_C(3);
    box.origin[Y] =
        held.low[Y] - (layout->fourth_order ? (1 + MAX_PASS_SWEEPS) * FOURTH_ORDER_REACH : 1);
    box.origin[Z] = held.low[Z] - spare_planes;
    box.used = divide_up(held.high[X] - box.origin[X], 2);
    box.half = half_row_doubles(&box, &held);
    box.row = 2 * box.half;
    box.plane = box.row * (held.high[Y] + spare_rows - box.origin[Y]);
    /* Planes that start at the same place in a page fight over the same sets of the cache. */
    box.plane += (PLANE_SKEW - box.plane % PAGE + PAGE) % PAGE;
    box.doubles = box.plane * (held.high[Z] + spare_planes - box.origin[Z]);
    return box;
}

int64_t box_weight_doubles(const struct box *box)
{
    return WEIGHT_ROWS * (box->row + WEIGHT_PADDING);
}

void box_attach_weights(struct box *box, double *memory)
{
    const struct region held = box_held(box);
    box->weights = memory + LINE;
    for (int64_t x = held.low[X]; x < held.high[X]; x++) {
        const int64_t cell = box_index(box, x, box->origin[Y], box->origin[Z]);
        for (int walls = 0; walls < INSIDE - INVERSE; walls++)
            box_weights(box, INVERSE + walls)[cell] = 1.0 / (6 + box_walls(box, x) + walls);
        box_weights(box, INSIDE)[cell] = 1;
        box_weights(box, ALONG_X)[cell] = 3 - box_walls(box, x);
        box_weights(box, OWN)[cell] = x >= box->own.low[X] && x < box->own.high[X];
    }
}

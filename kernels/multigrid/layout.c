#include "kernels/multigrid/layout.h"

#include "common/numbers.h"

#include <string.h>

enum {
    LARGEST_ODD_FACTOR = 15,
    SMALLEST_HALVED = 8,              /* three cells a side cannot represent the smoothest error */
    FOURTH_ORDER_SMALLEST_HALVED = 4, /* as in HPGMG */
    MIN_FINEST_SIDE = 4,
    MIN_COARSE_SIDE = 16,             /* below this a box is mostly halo, so boxes merge */
    FOURTH_ORDER_MIN_COARSE_SIDE = 8, /* along y and z: a cell costs several times as much */
};

bool multigrid_size_works(int64_t n)
{
    return n >= MIN_N && n <= MAX_N && n >> __builtin_ctzll((uint64_t)n) <= LARGEST_ODD_FACTOR;
}

int64_t multigrid_next_size(int64_t n, int step)
{
    n = step > 0 ? larger(n, MIN_N) : smaller(n, MAX_N);
    for (; n >= MIN_N && n <= MAX_N; n += step) {
        if (multigrid_size_works(n))
            return n;
    }
    return 0;
}

/* Chooses the grid with the smallest surface, where a cut across rows counts more because it
 * shortens the vector loops. */
static void choose_process_grid(int workers, int grid[AXES])
{
    int64_t min = INT64_MAX;
    for (int64_t x = 1; x * x * x <= workers; x++) {
        for (int64_t y = x; workers % x == 0 && y * y <= workers / x; y++) {
            const int64_t z = workers / x / y;
            if (x * y * z == workers && 3 * x + 2 * y + 2 * z < min) {
                min = 3 * x + 2 * y + 2 * z;
                grid[X] = (int)x;
                grid[Y] = (int)y;
                grid[Z] = (int)z;
            }
        }
    }
}

int layout_levels(const struct decomposition *decomposition, struct layout *levels)
{
    struct layout level = {.n = decomposition->n,
                           .periodic = decomposition->periodic,
                           .fourth_order = decomposition->fourth_order};
    choose_process_grid(decomposition->ranks * decomposition->threads, level.workers);
    for (int count = 1;; count++, level.n /= 2) {
        const bool coarsest =
            level.n % 2 != 0 ||
            level.n < (level.fourth_order ? FOURTH_ORDER_SMALLEST_HALVED : SMALLEST_HALVED);
        level.unit = coarsest ? 1 : 2;
        for (int axis = X; axis < AXES; axis++) {
            const int64_t side = count == 1                        ? MIN_FINEST_SIDE
                                 : level.fourth_order && axis != X ? FOURTH_ORDER_MIN_COARSE_SIDE
                                                                   : MIN_COARSE_SIDE;
            level.boxes[axis] =
                coarsest ? 1 : (int)smaller(level.workers[axis], larger(level.n / side, 1));
        }
        levels[count - 1] = level;
        if (coarsest)
            return count;
    }
}

struct layout layout_coarsened(const struct layout *fine)
{
    struct layout coarsened = *fine;
    coarsened.n /= 2;
    coarsened.unit = 1;
    return coarsened;
}

int64_t layout_cut(const struct layout *layout, int axis, int index)
{
    return layout->unit * part_start(layout->n / layout->unit, layout->boxes[axis], index);
}

bool layout_same_cuts(const struct layout *a, const struct layout *b)
{
    bool same = memcmp(a->boxes, b->boxes, sizeof a->boxes) == 0;
    for (int axis = X; same && axis < AXES; axis++) {
        for (int index = 0; index <= a->boxes[axis]; index++)
            same &= layout_cut(a, axis, index) == layout_cut(b, axis, index);
    }
    return same;
}

/* A merged box stays with the first of the workers that had its cells. */
static int worker_along(const struct layout *layout, int axis, int64_t index)
{
    return (int)part_start(layout->workers[axis], layout->boxes[axis], index);
}

int layout_worker(const struct layout *layout, const int box[AXES])
{
    int worker = 0;
    for (int axis = Z; axis >= X; axis--)
        worker = worker * layout->workers[axis] + worker_along(layout, axis, box[axis]);
    return worker;
}

bool layout_region(const struct layout *layout, int worker, struct region *region)
{
    for (int axis = X; axis < AXES; axis++) {
        const int64_t along = worker % layout->workers[axis];
        const int index = (int)divide_up(along * layout->boxes[axis], layout->workers[axis]);
        if (worker_along(layout, axis, index) != along)
            return false;
        region->low[axis] = layout_cut(layout, axis, index);
        region->high[axis] = layout_cut(layout, axis, index + 1);
        worker /= layout->workers[axis];
    }
    return true;
}

struct region layout_grown(const struct layout *layout, struct region region, int64_t depth)
{
    for (int axis = X; axis < AXES; axis++) {
        region.low[axis] -= layout->periodic ? depth : smaller(depth, region.low[axis]);
        region.high[axis] +=
            layout->periodic ? depth : smaller(depth, layout->n - region.high[axis]);
    }
    return region;
}

int64_t region_cells(const struct region *region)
{
    return (region->high[X] - region->low[X]) * (region->high[Y] - region->low[Y]) *
           (region->high[Z] - region->low[Z]);
}

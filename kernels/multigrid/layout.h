/* The levels of a multigrid hierarchy, and how each is cut into boxes. One worker, which is a
 * thread of a rank, has at most one box of a level. Coarse levels use fewer workers. */
#ifndef KERNELS_MULTIGRID_LAYOUT_H
#define KERNELS_MULTIGRID_LAYOUT_H

#include <stdbool.h>
#include <stdint.h>

#define MIN_N INT64_C(8)
#define MAX_N INT64_C(65536)

enum { X, Y, Z, AXES };

/* Cells from `low` up to, and not including, `high`. A halo's coordinates run past the domain. */
struct region {
    int64_t low[AXES], high[AXES];
};

struct decomposition {
    int64_t n;
    bool periodic;
    int ranks, threads;
    bool fourth_order;
    bool on_device;
};

/* Cuts fall on multiples of `unit`. It is 2 on a level that has a coarser one, so that the eight
 * children of a coarse cell share a box. */
struct layout {
    int64_t n;
    bool periodic, fourth_order;
    int64_t unit;
    int boxes[AXES];
    int workers[AXES]; /* the process grid */
};

bool multigrid_size_works(int64_t n);
/* The nearest size that works at or beyond n, going by `step` of 1 or -1; 0 if there is none. */
int64_t multigrid_next_size(int64_t n, int step);

/* Fills in the levels, finest first, and returns how many there are. */
int layout_levels(const struct decomposition *decomposition, struct layout *levels);
/* The next level's cells, cut as this level is: where restriction lands and interpolation starts.
 */
struct layout layout_coarsened(const struct layout *fine);
bool layout_same_cuts(const struct layout *a, const struct layout *b);

int64_t layout_cut(const struct layout *layout, int axis, int index);
int layout_worker(const struct layout *layout, const int box[AXES]);
/* False if the worker has no box. */
bool layout_region(const struct layout *layout, int worker, struct region *region);
/* With `depth` cells around it, as far as the domain goes on. */
struct region layout_grown(const struct layout *layout, struct region region, int64_t depth);

int64_t region_cells(const struct region *region);

#endif

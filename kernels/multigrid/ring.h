/* Where the second-order wavefront keeps the results of its stages between steps.
 *
 * The column at row y and step z writes one slot, which has half a row for each stage. It reads the
 * slots of rows y - 1, y and y + 1 of step z - 1, and that of row y of step z - 2. A tile is the
 * columns with y + z in a range, so it needs only the last two slots of each step of the tile
 * before it. Those are kept for all steps. The others take turns in a ring that stays in cache. */
#ifndef KERNELS_MULTIGRID_RING_H
#define KERNELS_MULTIGRID_RING_H

#include "kernels/multigrid/box.h"

#define SLOT_STAGES 6
#define RING_OVERLAP 2
/* The stages of a slot lie so far apart, unless a half row is longer. The inner loop then needs one
 * pointer for a slot, in place of one for each stage. Other slots fill the gaps. */
#define STAGE_DOUBLES INT64_C(1096)

static inline int64_t ring_stage_doubles(const struct box *box)
{
    return box->half > STAGE_DOUBLES ? box->half : STAGE_DOUBLES;
}

/* One step's slots. Entry RING_OVERLAP belongs to the tile's first row. */
struct slots {
    double *of_row[RING_OVERLAP + MAX_TILE_ROWS];
};

struct ring {
    double *memory; /* of ring_doubles, zeroed before the first pass */
    int64_t half, stage_doubles;
    struct region held; /* the rows that have columns, and the first step */
    int64_t steps;
    int64_t tile_rows;
    double *turns[2][MAX_TILE_ROWS]; /* the slots of even and of odd steps */
};

int64_t ring_doubles(const struct box *box);
/* For a pass that needs `depth` layers of halo. */
void ring_open(struct ring *ring, const struct box *box, int depth, int64_t tile_rows);
/* The row of a tile's first column at step z. It may lie outside the box. */
int64_t ring_first_row(const struct ring *ring, int64_t tile, int64_t z);
/* A column that does not exist gets a slot of zeros, which is what lies past a wall. */
void ring_find_slots(const struct ring *ring, int64_t tile, int64_t z, struct slots *slots);

#endif

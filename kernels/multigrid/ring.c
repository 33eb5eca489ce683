#include "kernels/multigrid/ring.h"

#include "common/numbers.h"

#define LINE_DOUBLES (LINE_BYTES / 8)

static void set_shape(struct ring *ring, const struct box *box, int depth, int64_t tile_rows)
{
    ring->half = box->half;
    ring->stage_doubles = ring_stage_doubles(box);
    ring->held = layout_grown(&box->layout, box->own, depth);
    ring->steps = box->own.high[Z] + depth - ring->held.low[Z];
    ring->tile_rows = smaller(tile_rows, ring->held.high[Y] - ring->held.low[Y] + ring->steps);
}

/* First comes the slot of zeros, then the ring for even and for odd steps, and then the slots that
 * the tiles hand on. */
static int64_t slot_place(const struct ring *ring, int64_t index)
{
    const int64_t side_by_side = ring->stage_doubles / ring->half;
    return LINE_DOUBLES + index / side_by_side * SLOT_STAGES * ring->stage_doubles +
           index % side_by_side * ring->half;
}

int64_t ring_doubles(const struct box *box)
{
    struct ring ring;
    set_shape(&ring, box, HALO, MAX_TILE_ROWS);
    return slot_place(&ring, 2 * ring.tile_rows + RING_OVERLAP * (ring.steps + 2)) +
           SLOT_STAGES * ring.stage_doubles;
}

void ring_open(struct ring *ring, const struct box *box, int depth, int64_t tile_rows)
{
    set_shape(ring, box, depth, tile_rows);
    ring->memory = box->ring;
    for (int64_t i = 0; i < 2 * ring->tile_rows; i++)
        ring->turns[i & 1][i >> 1] = ring->memory + slot_place(ring, 1 + i);
}

int64_t ring_first_row(const struct ring *ring, int64_t tile, int64_t z)
{
    return ring->held.low[Y] + tile * ring->tile_rows - (z - ring->held.low[Z]);
}

/* A tile writes where the tile before it wrote two steps earlier, which it has just read. */
static double *handed_on(const struct ring *ring, int64_t tile, int64_t step, int64_t which)
{
    const int64_t places = ring->steps + 2;
    const int64_t place = ((step - 2 * tile) % places + places) % places;
    return ring->memory + slot_place(ring, 1 + 2 * ring->tile_rows + RING_OVERLAP * place + which);
}

/* A row has the same place in the ring at every other step, so a column overwrites the slot that it
 * is the last to read. */
void ring_find_slots(const struct ring *ring, int64_t tile, int64_t z, struct slots *slots)
{
    const int64_t rows = ring->tile_rows;
    const int64_t step = z - ring->held.low[Z];
    const int64_t first = ring_first_row(ring, tile, z) - RING_OVERLAP;
    const int64_t low = larger(ring->held.low[Y] - first, 0);
    const int64_t high = smaller(ring->held.high[Y] - first, RING_OVERLAP + rows);
    int64_t place = ((low - step) % rows + rows) % rows;
    for (int64_t i = larger(low - 2, 0); i < smaller(high + 2, RING_OVERLAP + rows); i++)
        slots->of_row[i] = ring->memory + LINE_DOUBLES;
    for (int64_t i = low; step >= 0 && i < high; i++) {
        slots->of_row[i] = i < RING_OVERLAP ? handed_on(ring, tile - 1, step, i)
                           : i >= rows      ? handed_on(ring, tile, step, i - rows)
                                            : ring->turns[step & 1][place];
        place = place + 1 < rows ? place + 1 : 0;
    }
}

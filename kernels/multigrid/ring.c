#include "kernels/multigrid/ring.h"

#include "common/numbers.h"

#define LINE_DOUBLES (LINE_BYTES / 8)

struct ring ring_of(const struct box *box, int depth, int64_t tile_rows)
{
    const struct region held = layout_grown(&box->layout, box->own, depth);
    const int64_t steps = box->own.high[Z] + depth - held.low[Z];
    return (struct ring){.memory = box->ring,
                         .slot_doubles = SLOT_STAGES * box->half,
                         .held = held,
                         .steps = steps,
                         .tile_rows = smaller(tile_rows, held.high[Y] - held.low[Y] + steps)};
}

/* In memory come a line of padding, the slot of zeros, the ring for even and for odd steps, and the
 * slots that the tiles hand on. */
static double *slot_at(const struct ring *ring, int64_t index)
{
    return ring->memory + LINE_DOUBLES + index * ring->slot_doubles;
}

int64_t ring_doubles(const struct box *box)
{
    const struct ring ring = ring_of(box, HALO, MAX_TILE_ROWS);
    const int64_t slots = 1 + 2 * ring.tile_rows + RING_OVERLAP * (ring.steps + 2);
    return 2 * LINE_DOUBLES + slots * ring.slot_doubles;
}

int64_t ring_first_row(const struct ring *ring, int64_t tile, int64_t z)
{
    return ring->held.low[Y] + tile * ring->tile_rows - (z - ring->held.low[Z]);
}

/* A tile writes where the tile before it wrote two steps earlier, which it has just read. */
static double *handed_on(const struct ring *ring, int64_t tile, int64_t step)
{
    const int64_t places = ring->steps + 2;
    const int64_t place = ((step - 2 * tile) % places + places) % places;
    return slot_at(ring, 1 + 2 * ring->tile_rows + RING_OVERLAP * place);
}

/* A row has the same place in the ring at every other step, so a column overwrites the slot that it
 * is the last to read. */
void ring_find_slots(const struct ring *ring, int64_t tile, int64_t z, struct slots *slots)
{
    const int64_t rows = ring->tile_rows;
    const int64_t step = z - ring->held.low[Z];
    const int64_t first = ring_first_row(ring, tile, z) - RING_OVERLAP;
    double *const before = handed_on(ring, tile - 1, step);
    double *const after = handed_on(ring, tile, step);
    double *const start = slot_at(ring, 1 + (step & 1) * rows);
    const int64_t low = larger(ring->held.low[Y] - first, 0);
    const int64_t high = smaller(ring->held.high[Y] - first, RING_OVERLAP + rows);
    int64_t place = ((low - step) % rows + rows) % rows;
    for (int64_t i = larger(low - 2, 0); i < smaller(high + 2, RING_OVERLAP + rows); i++)
        slots->of_row[i] = slot_at(ring, 0);
    for (int64_t i = low; step >= 0 && i < high; i++) {
        slots->of_row[i] = i < RING_OVERLAP ? before + i * ring->slot_doubles
                           : i >= rows      ? after + (i - rows) * ring->slot_doubles
                                            : start + place * ring->slot_doubles;
        place = place + 1 < rows ? place + 1 : 0;
    }
}

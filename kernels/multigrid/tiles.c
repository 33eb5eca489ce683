#include "kernels/multigrid/tiles.h"

#include "common/numbers.h"

#include <stddef.h>

#define MIN_TILE_ROWS 4

/* The rows of all planes and fields that a pass is using, for each row of its tile. */
static int64_t rows_in_use(bool variable)
{
    return variable ? 28 : 10;
}

static int64_t allowed_rows(int64_t rows)
{
    return smaller(larger(rows / 2 * 2, MIN_TILE_ROWS), MAX_TILE_ROWS);
}

int tile_candidates(const struct box *box, bool variable, int64_t cache_bytes,
                    struct tile candidates[MAX_TILE_CANDIDATES])
{
    /* Past four quarters of the cache, a tile relies on a fast last-level cache. */
    static const int64_t QUARTERS[] = {3, 2, 6, 12};
    const int64_t height = box->own.high[Y] - box->own.low[Y];
    int count = 0;
    for (size_t i = 0; i < COUNT_OF(QUARTERS); i++) {
        const int64_t rows = QUARTERS[i] * cache_bytes / 4 / (8 * box->row * rows_in_use(variable));
        const struct tile tile = {.rows = rows < height ? allowed_rows(rows) : MAX_TILE_ROWS};
        bool is_new = true;
        for (int k = 0; k < count; k++)
            is_new &= candidates[k].rows != tile.rows;
        if (is_new)
            candidates[count++] = tile;
    }
    return count;
}

bool tile_box_fits(const struct box *box, bool variable, int64_t cache_bytes)
{
    const struct region held = box_held(box);
    return 16 * box->used * (held.high[Y] - held.low[Y]) * rows_in_use(variable) <= cache_bytes;
}

struct tile tile_of_level(struct tile finest, int level)
{
    finest.rows = allowed_rows(finest.rows << level);
    return finest;
}

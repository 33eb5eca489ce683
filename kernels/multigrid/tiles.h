/* The tiles that the tuned passes may use. No one shape is best on every processor, so the caller
 * tries these candidates, which are sized from the level-two cache. */
#ifndef KERNELS_MULTIGRID_TILES_H
#define KERNELS_MULTIGRID_TILES_H

#include "kernels/multigrid/pass.h"

#define MAX_TILE_CANDIDATES 6

/* Lists the distinct shapes for a box of the finest level, the likeliest first, and returns how
 * many there are. */
int tile_candidates(const struct box *box, bool variable, int64_t cache_bytes,
                    struct tile candidates[MAX_TILE_CANDIDATES]);
/* A coarser level has shorter rows, so its tile takes more of them. */
struct tile tile_of_level(struct tile finest, int level);
/* Whether all the planes that a pass is using fit the cache whole. */
bool tile_box_fits(const struct box *box, bool variable, int64_t cache_bytes);

#endif

/* The associative search of the `vector` engine. */
#ifndef KERNELS_MATCHING_SEARCH_H
#define KERNELS_MATCHING_SEARCH_H

#include "common/simd.h"

#include <stdint.h>

#define SEARCH_BLOCK                                                                               \
    64 /* both arrays can be read up to a multiple of this, and are aligned to it */

struct searcher {
    /* The first place from `start` on where bits and key agree under both masks; else `end` or
     * more. */
    int (*search)(const uint32_t *bits, const uint32_t *masks, int start, int end, uint32_t key,
                  uint32_t key_mask);
};

SIMD_DECLARE(struct searcher, searcher);

#endif

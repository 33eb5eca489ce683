#include "kernels/transpose/tiles.h"

#include <string.h>

void transpose_plainly(const struct block *block)
{
    const int64_t size = block->element_bytes;
    for (int64_t col = 0; col < block->cols; col++) {
        for (int64_t row = 0; row < block->rows; row++)
            memcpy(block->to + col * block->to_stride + row * size,
                   block->from + row * block->from_stride + col * size, (size_t)size);
    }
}

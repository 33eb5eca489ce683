/* One thread's local work on a rectangle of a matrix. */
#ifndef KERNELS_TRANSPOSE_TILES_H
#define KERNELS_TRANSPOSE_TILES_H

#include "common/simd.h"

#include <stdint.h>

/* Addresses and strides are multiples of the element's size, which is 4, 8 or 16. */
struct block {
    char *to;
    int64_t to_stride; /* bytes from one row to the next */
    const char *from;
    int64_t from_stride;
    int64_t rows, cols; /* of the source */
    int64_t element_bytes;
    bool bypass; /* write past the cache */
};

struct tiles {
    void (*transpose)(const struct block *block);
    void (*copy)(const struct block *block); /* always through the cache */
};

SIMD_DECLARE(struct tiles, tiles);

/* The reference: an element at a time. */
void transpose_plainly(const struct block *block);

#endif

/* The inner loops that find the machine's memory and arithmetic peaks. */
#ifndef KERNELS_STREAM_LOOPS_H
#define KERNELS_STREAM_LOOPS_H

#include "common/simd.h"

#include <stdint.h>

#define STREAM_BLOCK INT64_C(64) /* doubles; every count is a multiple */
#define TRIAD_FACTOR 3.0

enum stream_kind {
    STREAM_COPY,
    STREAM_TRIAD,
    STREAM_UPDATE,
    STREAM_LOAD,
    STREAM_FLOPS,
    STREAM_SINGLE_FLOPS
};
enum stores { STORES_BEST, STORES_ORDINARY, STORES_NONTEMPORAL };

/* Copy is a = b, triad a = b + 3c, update a = a + 1. Load returns the sum of a's bit patterns.
 * Flops touches no array, and returns the flops that it finds it has done: FLOPS_PER_STEP for each
 * of `count`, or twice that in single precision. Arrays are aligned to a cache line. */
struct stream_loop {
    const char *name; /* NULL ends a table */
    enum stream_kind kind;
    enum stores stores; /* STORES_BEST where the C library decides */
    uint64_t (*run)(double *a, const double *b, const double *c, int64_t count);
};

#define FLOPS_PER_STEP 384

struct stream_loops {
    const struct stream_loop *table;
};

SIMD_DECLARE(struct stream_loops, stream_loops);

/* The table of the flops loops that this Arm processor can run. It is empty on other processors. */
const struct stream_loop *arm_flops_loops(void);

#endif

/* Who runs a distributed kernel, and on what. */
#ifndef KERNELS_EXECUTION_CONTEXT_H
#define KERNELS_EXECUTION_CONTEXT_H

#include "common/phase.h"
#include "common/simd.h"
#include "transports/group.h"

struct execution_context {
    struct group group;
    int threads; /* in each rank */
    enum simd simd;
    int64_t cache_bytes;           /* one thread's level-two cache */
    const struct phase_hook *hook; /* may be NULL, and may change between operations */
};

#endif

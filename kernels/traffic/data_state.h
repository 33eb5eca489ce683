/* Where a message's data is when it is sent. That can change the speed within a node severalfold,
 * so a benchmark and its probes use the same state. */
#ifndef KERNELS_TRAFFIC_DATA_STATE_H
#define KERNELS_TRAFFIC_DATA_STATE_H

#include "common/numbers.h"

#include <stddef.h>

enum data_state {
    DATA_REUSED, /* the same unchanged buffer, which may still be in the receiver's cache */
    DATA_FRESH,  /* just written, and so in the sender's cache alone */
    DATA_COLD    /* in no cache */
};

/* Cold messages take turns in a pool that is larger than the caches. A buffer holds one message,
 * and then the pool. All who send from the same buffers must share one of these. */
struct cold_pool {
    int64_t bytes; /* 0 for none */
    uint64_t uses;
};

/* Prefetchers fetch cache lines in pairs. */
static inline int64_t cold_stride(int64_t message_bytes)
{
    return round_up(larger(message_bytes, 1), 2 * LINE_BYTES);
}

static inline int64_t cold_buffer_bytes(int64_t pool_bytes, int64_t message_bytes)
{
    return cold_stride(message_bytes) +
           (pool_bytes > 0 ? larger(pool_bytes, cold_stride(message_bytes)) : 0);
}

/* Where in its buffer the next message lies; 0 if there is no pool. Stepping by a large prime
 * visits every place once before any repeats, in an order that no prefetcher follows. */
static inline int64_t cold_offset(struct cold_pool *pool, int64_t message_bytes)
{
    if (pool == NULL || pool->bytes == 0)
        return 0;
    const int64_t stride = cold_stride(message_bytes);
    const uint64_t places = (uint64_t)larger(pool->bytes / stride, 1);
    return stride * (int64_t)(1 + pool->uses++ * UINT64_C(2654435761) % places);
}

/* Makes a buffer fresh without changing it. One store in each cache line has the same effect on the
 * caches as writing all of it. */
static inline void data_rewrite(unsigned char *data, int64_t bytes)
{
    volatile unsigned char *const lines = data;
    for (int64_t at = 0; at < bytes; at += LINE_BYTES)
        lines[at] = lines[at];
}

#endif

/* What bare_memory.c and bare_lines.c share: one direction's memory, and the steps along its lines.
 */
#ifndef KERNELS_TRAFFIC_BARE_RING_H
#define KERNELS_TRAFFIC_BARE_RING_H

#include "kernels/traffic/bare_state.h"
#include "transports/prefetch.h"

#include <stdalign.h>
#include <stdatomic.h>

#define LINE_COUNT 1024
#define MAX_RING_BYTES (2 * MEBI)
#define MAX_CHUNK_BYTES (64 * KIBI)
#define APART 128 /* prefetchers fetch lines in pairs */

struct line {
    _Atomic uint64_t number; /* of the chunk, from 1; written last */
    union {
        unsigned char data[BARE_LINE_BYTES];
        int64_t offset; /* in the sender's shared buffer */
    };
};

struct bare_direction {
    alignas(APART) struct line hand_off;
    alignas(APART) _Atomic uint64_t received;
    alignas(APART) struct line lines[LINE_COUNT];
    alignas(4096) unsigned char ring[MAX_RING_BYTES + MAX_CHUNK_BYTES]; /* a chunk may overhang */
};

/* The partner's line is read only when the old count does not do. */
static inline bool has_too_many_in_flight(struct bare_memory *bare, uint64_t limit)
{
    if (bare->sent - bare->known_received > limit)
        bare->known_received = atomic_load_explicit(&bare->out->received, memory_order_acquire);
    return bare->sent - bare->known_received > limit;
}

static inline void publish(struct bare_memory *bare, struct line *line)
{
    atomic_store_explicit(&line->number, ++bare->sent, memory_order_release);
    prefetch_for_writing(&bare->out->lines[(bare->sent + PREFETCHED_LINES) % LINE_COUNT]);
}

/* A sender with a full ring polls the count, so each store would have to fetch its line back. */
static inline void count_as_received(struct bare_memory *bare)
{
    if ((++bare->received & (bare->batch - 1)) == 0)
        atomic_store_explicit(&bare->in->received, bare->received, memory_order_release);
}

static inline bool has_arrived(const struct bare_memory *bare, uint64_t number)
{
    return atomic_load_explicit(&bare->in->lines[(number - 1) % LINE_COUNT].number,
                                memory_order_acquire) == number;
}

static inline bool await_chunk(const struct bare_memory *bare, uint64_t number, struct error *error)
{
    for (int64_t polls = 1; !has_arrived(bare, number); polls++) {
        if (!waiter_spin(&bare->waiter, polls, error))
            return false;
    }
    return true;
}

/* bare_memory_run for up to BARE_LINE_BYTES, without the answer that ends a stream. */
bool bare_lines_run(struct bare_memory *bare, const struct traffic *like, int64_t iterations,
                    struct error *error);

#endif

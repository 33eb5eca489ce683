/* One end of a bare exchange through shared memory; see bare_memory.h. */
#ifndef KERNELS_TRAFFIC_BARE_STATE_H
#define KERNELS_TRAFFIC_BARE_STATE_H

#include "kernels/traffic/traffic.h"

#define BARE_LINE_BYTES 56 /* the longest message that travels in a line */

struct bare_direction;

struct bare_memory {
    void *window;
    int64_t window_bytes;
    struct bare_direction *out, *in;
    unsigned char *own_buffer, *partner_buffer; /* the shared buffers */
    struct waiter waiter;
    bool leads;
    int64_t chunk_bytes, ring_bytes; /* a ring of 0 bytes stands for the single copy */
    uint64_t ring_chunks;
    uint64_t batch;            /* the chunks that a receiver reports at once; a power of two */
    int64_t write_at, read_at; /* in the rings */
    uint64_t sent, received;   /* chunks */
    uint64_t known_received;   /* the partner's count, when last read */
    uint64_t hand_offs;
    unsigned char handed[BARE_LINE_BYTES]; /* the message of the hand-off */
};

#endif

/* The gateway's loop: cut-through forwarding of two byte streams, one each way. Where a link lends
 * its window, bytes land in it or leave from it directly, with no copy in between. */
#ifndef KERNELS_BRIDGE_RELAY_H
#define KERNELS_BRIDGE_RELAY_H

#include "transports/waiter.h"

#define RELAY_BUFFER_BYTES (INT64_C(512) * 1024)

struct relay {
    struct link *near, *far;
    char *buffers; /* twice RELAY_BUFFER_BYTES */
    struct waiter waiter;
};

/* Returns once that many bytes have gone from near to far, and from far to near. */
bool relay_run(struct relay *relay, int64_t outward_bytes, int64_t homeward_bytes,
               struct error *error);

#endif

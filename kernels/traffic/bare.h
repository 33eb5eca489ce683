/* The media under the transports, with no protocol on them: a link's peak. */
#ifndef KERNELS_TRAFFIC_BARE_H
#define KERNELS_TRAFFIC_BARE_H

#include "kernels/traffic/traffic.h"

#define BARE_WINDOW_BYTES 4096
#define BARE_READ_BYTES 65536

enum socket_mode { SOCKET_SPIN, SOCKET_SLEEP, SOCKET_SPIN_NAGLE, SOCKET_SLEEP_NAGLE };

struct bare {
    const struct traffic *like; /* gives role, buffers and deadline; `in` holds BARE_READ_BYTES */
    int socket;                 /* TCP, with TCP_NODELAY set */
    enum socket_mode mode;
    void *window;   /* BARE_WINDOW_BYTES, shared and zeroed */
    bool two_lines; /* one for each direction */
    uint64_t handed;
};

/* Round trips of one cache line. */
bool bare_hand_off(struct bare *bare, int64_t iterations, struct error *error);
/* Copies of one message, by the receiving end. */
void bare_copy(const struct bare *bare, int64_t iterations);

/* What traffic_run does, in plain sends and receives of `bytes`. */
bool bare_socket_run(const struct bare *bare, enum pattern pattern, int64_t bytes,
                     int64_t iterations, struct error *error);

#endif

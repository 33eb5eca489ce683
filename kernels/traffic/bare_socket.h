/* A TCP socket with no protocol on it: the peak of a link that goes through the kernel. */
#ifndef KERNELS_TRAFFIC_BARE_SOCKET_H
#define KERNELS_TRAFFIC_BARE_SOCKET_H

#include "kernels/traffic/traffic.h"

#define BARE_READ_BYTES 65536

enum socket_mode { SOCKET_SPIN, SOCKET_SLEEP, SOCKET_SPIN_CORKED, SOCKET_SLEEP_CORKED };

struct bare_socket {
    const struct traffic *like; /* gives role, pattern and buffers, which must also suit messages of
                                   BARE_READ_BYTES */
    int socket;                 /* with TCP_NODELAY set */
    enum socket_mode mode;
};

/* Does what traffic_run does, with plain sends and receives of `bytes`. */
bool bare_socket_run(const struct bare_socket *bare, int64_t bytes, int64_t iterations,
                     struct error *error);

#endif

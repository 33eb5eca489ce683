/* Sends checked messages along one path, and times them. Both ends of the path make each call. */
#ifndef BENCHMARKS_LINKS_PROBE_H
#define BENCHMARKS_LINKS_PROBE_H

#include "benchmarks/links/card_port.h"
#include "common/memory.h"
#include "kernels/links/retest.h"

struct path_probe {
    const struct team *team;
    int64_t bytes;
    struct pages buffer;
    struct card_port *port; /* NULL to send through MPI */
    int64_t wrong_messages;
};

/* A stream goes through MPI, and ends with a one-byte answer from the receiver. Other ranks may
 * make these calls too, and do nothing. */
void probe_prepare_stream(const struct path_probe *probe, const int ends[2]);
void probe_stream(const struct path_probe *probe, const int ends[2], int64_t messages);
void probe_check_stream(struct path_probe *probe, const int ends[2]);

/* Only the sender's result counts. A path through a card that carries nothing has DEAD_RATE. */
struct reading probe_measure(struct path_probe *probe, int from, int to, int pings, int tries);

#endif

/* The peak of a link between two jobs: the bare medium between each pair of ranks, timed as probes.
 */
#ifndef BENCHMARKS_BOUNDS_MEDIUM_H
#define BENCHMARKS_BOUNDS_MEDIUM_H

#include "harness/api/benchmark.h"
#include "kernels/traffic/bare_fabric.h"
#include "kernels/traffic/bare_memory.h"
#include "kernels/traffic/bare_socket.h"

/* The caller sets the members up to `takes_part`. */
struct medium {
    const struct context *context;
    struct traffic like; /* one pair's share of the work */
    bool shared_memory;  /* or else a socket */
    const char *fabric;  /* if set, the transport whose bare messages replace either */
    int first_job;       /* of the two neighbours that it joins */
    bool takes_part;

    struct bare_memory memory;
    struct bare_socket socket;
    struct group pair; /* gives the mailbox its role */
    struct mailbox *mailbox;
    bool is_open;
    int whole_probe;   /* with the subject's size of message */
    int latency_probe; /* with the smallest message */
    int method;        /* of the bare memory, as chosen for the whole probe */
    bool has_ring_probe;
    int ring_probe;
};

/* Collective: whether all members can share memory. That is also so on one host whose MPI has been
 * set up not to, and so counts each rank as a node. */
bool medium_can_share_memory(const struct context *context);
/* Collective. */
bool medium_connect(struct medium *medium, struct operations *operations, struct error *error);
/* The least time for one message, and what limits it. The caller sets the amount. */
struct work medium_work(const struct medium *medium, const struct timings *timings);
void medium_release(struct medium *medium);

/* The bound for a network card that bypasses the kernel, and so can beat any socket.
 * `small_seconds` is the time of a one-byte message in the same pattern. A ping-pong pays that and
 * then the bytes at the port's rate; in a stream the two overlap. */
struct work medium_port_work(enum pattern pattern, double bytes, double port_rate,
                             double small_seconds);

#endif

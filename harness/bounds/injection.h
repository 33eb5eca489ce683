/* The network's ceilings for one MPI job: what a node can send, and how soon it arrives. The nodes
 * form a ring, and each rank sends to its counterpart on the next. On one node this does nothing.
 */
#ifndef HARNESS_BOUNDS_INJECTION_H
#define HARNESS_BOUNDS_INJECTION_H

#include "common/memory.h"
#include "harness/api/benchmark.h"

struct injection {
    const struct context *context;
    struct pages buffers;
    int senders; /* on each node */
    int place;   /* of this rank on its node */
    int next, previous;
    int rate_probe, latency_probe;
};

int64_t injection_memory_bytes(const struct context *context);
bool injection_prepare(struct injection *injection, const struct context *context,
                       struct error *error);
/* Collective. */
void injection_connect(struct injection *injection, struct operations *operations);
/* Bytes a second out of one node, and seconds. */
double injection_rate(const struct injection *injection, const struct timings *timings);
double injection_latency(const struct injection *injection, const struct timings *timings);
void injection_release(struct injection *injection);

#endif

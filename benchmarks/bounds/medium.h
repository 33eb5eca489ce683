/* A link's peak: the bare medium between each pair of ranks, as probes. */
#ifndef BENCHMARKS_BOUNDS_MEDIUM_H
#define BENCHMARKS_BOUNDS_MEDIUM_H

#include "harness/api/benchmark.h"
#include "kernels/traffic/bare.h"

/* The caller sets the members up to `takes_part`. */
struct medium {
    const struct context *context;
    struct traffic like; /* one pair's share of the work */
    bool shared_memory;  /* or else a socket */
    bool takes_part;

    struct bare bare;
    bool is_open;
    int whole_probe;   /* a copy, or a bare socket, with this size of message */
    int latency_probe; /* a cache line, or a bare socket, with next to nothing */
};

/* Collective. */
bool medium_connect(struct medium *medium, struct operations *operations, struct error *error);
/* The least time for one message, and its limit. */
struct work medium_work(const struct medium *medium, const struct timings *timings);
void medium_release(struct medium *medium);

#endif

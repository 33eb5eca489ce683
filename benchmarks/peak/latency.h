/* `peak kind=latency`: the time of one load, in a pointer chase. */
#ifndef BENCHMARKS_PEAK_LATENCY_H
#define BENCHMARKS_PEAK_LATENCY_H

#include "harness/api/benchmark.h"
#include "kernels/stream/chase.h"

struct latency {
    struct chase chase;
    struct pages pages;
    int domain; /* that its memory was taken from, or -1 for the nearest */
};

double latency_memory_bytes(const struct context *context);
bool latency_prepare(struct latency *latency, const struct context *context, struct error *error);
/* Builds the chase. One operation is one load by each thread. */
struct operation latency_operation(struct latency *latency);
struct work latency_work(const struct context *context, const struct timings *timings);

#endif

/* The parts of the benchmark `peak`. */
#ifndef BENCHMARKS_PEAK_PEAK_H
#define BENCHMARKS_PEAK_PEAK_H

#include "harness/api/benchmark.h"
#include "kernels/stream/chase.h"

/* latency.c: `kind=latency`, the time of one load in a pointer chase. */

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

/* parts.c judges each node, memory domain or core against its peers. */

extern const char *const SCOPES[];

/* Refuses a rank that lies in several of the case's parts. */
bool parts_hold_rank(const struct context *context, struct error *error);
/* Collective: keeps each part's rate, from each rank's amount and seconds, and judges them. */
void parts_judge(const struct context *context, double amount, const char *unit, double seconds,
                 struct findings *findings);

#endif

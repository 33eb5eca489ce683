/* Runs a congestor as the timing loop's background load. */
#ifndef BENCHMARKS_CONGESTION_LOAD_H
#define BENCHMARKS_CONGESTION_LOAD_H

#include "kernels/congestion/congestor.h"

/* Starts zeroed, but for the congestor. */
struct congestor_load {
    struct congestor congestor;
    int64_t doublings;   /* a burst has two to this power rounds */
    double last_seconds; /* of the last burst */
    double seconds;      /* of all bursts */
};

/* The `burst` of a struct background_load. */
bool congestor_load_burst(void *state, bool may_stop);

#endif

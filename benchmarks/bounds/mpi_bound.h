/* The least time for one of MPI's operations: its least number of steps at one latency each, and
 * the time of the bytes that must arrive. Within a node, pairs of ranks move the same bytes through
 * bare shared memory. Between nodes, the injection probes give the latency and the rate. */
#ifndef BENCHMARKS_BOUNDS_MPI_BOUND_H
#define BENCHMARKS_BOUNDS_MPI_BOUND_H

#include "harness/bounds/injection.h"
#include "kernels/operations/run.h"
#include "kernels/traffic/bare_memory.h"

struct mpi_bound {
    const struct context *context;
    struct mpi_call *call;
    bool shared_memory; /* or else the injection probes */
    struct injection injection;
    struct bare_memory memory;    /* without a window on a rank that has no partner */
    struct bare_messages out, in; /* what this rank's probe moves in place of one call */
    double counted_seconds;
    int exchange_probe, hand_off_probe;
};

int64_t mpi_bound_memory_bytes(const struct context *context, const struct mpi_call *call);
bool mpi_bound_prepare(struct mpi_bound *bound, const struct context *context,
                       struct mpi_call *call, struct error *error);
/* Collective. Between samples, the probes overwrite the call's buffers. */
bool mpi_bound_connect(struct mpi_bound *bound, struct operations *operations, struct error *error);
/* The caller sets the amount and the unit. */
struct work mpi_bound_work(const struct mpi_bound *bound, const struct timings *timings);
void mpi_bound_release(struct mpi_bound *bound);

#endif

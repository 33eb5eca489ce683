/* The least time for one of MPI's operations: one latency, and its bytes at the best bandwidth.
 * Within a node those are a cache line's hand-off and a memcpy; across nodes, the injection probes.
 */
#ifndef BENCHMARKS_BOUNDS_MPI_BOUND_H
#define BENCHMARKS_BOUNDS_MPI_BOUND_H

#include "benchmarks/bounds/injection.h"
#include "kernels/operations/operations.h"
#include "kernels/traffic/bare.h"

struct mpi_bound {
    const struct context *context;
    const struct mpi_call *call;
    struct injection injection;
    struct pages source;
    struct traffic copied, handed; /* what the bare probes take their roles from */
    struct bare bare;
    MPI_Win window;
    bool has_window;
    int copy_probe, hand_off_probe;
};

bool mpi_bound_prepare(struct mpi_bound *bound, const struct context *context,
                       const struct mpi_call *call, struct error *error);
/* Collective. The copy writes `in` between samples. */
void mpi_bound_connect(struct mpi_bound *bound, unsigned char *in, struct operations *operations);
/* Without its amount and unit. */
struct work mpi_bound_work(const struct mpi_bound *bound, const struct timings *timings);
/* Collective. */
void mpi_bound_release(struct mpi_bound *bound);

#endif

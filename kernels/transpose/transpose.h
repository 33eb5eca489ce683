/* One rank's part of a distributed transpose. */
#ifndef KERNELS_TRANSPOSE_TRANSPOSE_H
#define KERNELS_TRANSPOSE_TRANSPOSE_H

#include "common/memory.h"
#include "kernels/execution_context.h"
#include "kernels/transpose/matrix.h"

/* The caller sets the members up to `bypass`, and leaves the rest zero. */
struct transpose {
    struct execution_context execution;
    struct matrix matrix;
    bool collectives; /* keep the buffers that `alltoall` and `staged` need */
    bool bypass;      /* the matrices do not fit the cache, so write past it */

    char *source, *result;
    char *buffers[2];
    struct pages source_pages, result_pages, buffer_pages;
    /* After transpose_share: each rank's source, or NULL where it is on another node. */
    const char **source_of;
    struct group node;
    MPI_Win window;
};

double transpose_memory_bytes(const struct transpose *transpose);
/* Does not communicate. */
bool transpose_allocate(struct transpose *transpose, struct error *error);
/* Collective, before the source is filled: moves it into a window that the ranks which pass the
 * same `node` share. Without this, ALGORITHM_SHARED is ALGORITHM_PAIRWISE. */
void transpose_share(struct transpose *transpose, int node);
/* Collective. */
void transpose_run(const struct transpose *transpose, enum algorithm algorithm);
/* Collective after transpose_share. Accepts a half-built transpose. */
void transpose_release(struct transpose *transpose);

#endif

/* What one rank holds during a distributed transpose. */
#ifndef KERNELS_TRANSPOSE_STATE_H
#define KERNELS_TRANSPOSE_STATE_H

#include "common/memory.h"
#include "kernels/execution_context.h"
#include "kernels/transpose/matrix.h"

/* The caller sets the members up to `bypass`, and leaves the rest zero. */
struct transpose {
    struct execution_context execution;
    struct matrix matrix;
    bool collectives; /* keep the buffers that `alltoall`, `direct` and `staged` need */
    bool bypass;      /* the matrices do not fit the cache, so write past it */

    char *source, *result;
    char *buffers[2];
    struct pages source_pages, result_pages, buffer_pages;
    /* After transpose_share: each rank's source, or NULL where it is on another node. */
    const char **source_of;
    struct group node;
    MPI_Win window;
};

#endif

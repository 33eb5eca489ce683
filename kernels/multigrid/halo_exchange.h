/* Carries out a route, with one message for each pair of ranks. */
#ifndef KERNELS_MULTIGRID_HALO_EXCHANGE_H
#define KERNELS_MULTIGRID_HALO_EXCHANGE_H

#include "kernels/execution_context.h"
#include "kernels/multigrid/box.h"
#include "kernels/multigrid/halo_pattern.h"

/* The caller sets the members up to `tag`. */
struct transfer {
    struct route route;
    const struct box *from, *to; /* one for each thread */
    double *buffer;              /* of transfer_buffer_doubles */
    enum field field;
    int level, tag;

    int request_count;
    MPI_Request *requests;
};

int64_t transfer_buffer_doubles(const struct route *route, int rank);
/* Between these two the caller may do other work, but must not touch the field in these boxes. */
void transfer_start(struct transfer *transfer, const struct execution_context *execution);
void transfer_finish(struct transfer *transfer, const struct execution_context *execution);
/* Only starts the messages, for a caller that packs the buffer itself: what goes out, and after it
 * room for what comes in. */
void transfer_post(struct transfer *transfer, const struct execution_context *execution);
void transfer_release(struct transfer *transfer);

#endif

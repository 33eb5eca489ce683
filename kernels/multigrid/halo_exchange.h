/* Sends and receives the cells of a halo pattern, with one message for each pair of ranks. */
#ifndef KERNELS_MULTIGRID_HALO_EXCHANGE_H
#define KERNELS_MULTIGRID_HALO_EXCHANGE_H

#include "kernels/execution_context.h"
#include "kernels/multigrid/box.h"
#include "kernels/multigrid/halo_pattern.h"

/* The caller sets the members up to `tag`. */
struct halo_exchange {
    struct halo_pattern pattern;
    const struct box *from, *to; /* one for each thread */
    double *buffer;              /* of halo_exchange_buffer_doubles */
    enum field field;
    int level, tag;

    int request_count;
    MPI_Request *requests;
};

int64_t halo_exchange_buffer_doubles(const struct halo_pattern *pattern, int rank);
/* Between these two the caller may do other work, but must not touch the field in these boxes. */
void halo_exchange_start(struct halo_exchange *exchange, const struct execution_context *execution);
void halo_exchange_finish(struct halo_exchange *exchange,
                          const struct execution_context *execution);
/* Only starts the messages, for a caller that packs the buffer itself: what goes out, and after it
 * room for what comes in. */
void halo_exchange_post(struct halo_exchange *exchange, const struct execution_context *execution);
void halo_exchange_release(struct halo_exchange *exchange);

#endif

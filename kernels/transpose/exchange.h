/* The algorithms, and the local steps that they share. A sender only copies rows; the receiver
 * transposes them out of its cache, straight into the result. */
#ifndef KERNELS_TRANSPOSE_EXCHANGE_H
#define KERNELS_TRANSPOSE_EXCHANGE_H

#include "kernels/transpose/state.h"

#define TRANSPOSE_TAG 100

void exchange_by_alltoall(const struct transpose *it);
void exchange_directly(const struct transpose *it);
void exchange_in_stages(const struct transpose *it);
/* `in_place`: read the blocks of this node's ranks from their window. */
void exchange_in_pipeline(const struct transpose *it, bool in_place);
int64_t pipeline_buffer_bytes(const struct matrix *matrix);

/* Copies a patch of this rank's source into a buffer, row after row. */
void local_pack(const struct transpose *it, struct patch patch, char *buffer);
/* Transposes a patch into the result: from such a buffer, or from the source of its owner. */
void local_unpack(const struct transpose *it, struct patch patch, const char *buffer);
void local_transpose(const struct transpose *it, struct patch patch, int owner, const char *source);

#endif

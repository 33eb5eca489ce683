/* One rank's part of a distributed transpose. */
#ifndef KERNELS_TRANSPOSE_TRANSPOSE_H
#define KERNELS_TRANSPOSE_TRANSPOSE_H

#include "kernels/transpose/state.h"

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

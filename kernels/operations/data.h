/* The data of an operation, and its check. Both calls are collective. */
#ifndef KERNELS_OPERATIONS_DATA_H
#define KERNELS_OPERATIONS_DATA_H

#include "kernels/operations/call.h"

/* Makes new data, and poisons what is to be received. */
void call_reset(struct mpi_call *call);
/* The bytes that are not what the last call should have left on this rank. For a barrier it is 1 if
 * this rank left a trial barrier early. */
int64_t call_wrong_bytes(struct mpi_call *call);

#endif

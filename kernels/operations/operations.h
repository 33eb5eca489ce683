/* The table of MPI's operations. They follow the OSU micro-benchmarks and the Intel MPI Benchmarks.
 */
#ifndef KERNELS_OPERATIONS_OPERATIONS_H
#define KERNELS_OPERATIONS_OPERATIONS_H

#include "kernels/operations/call.h"

/* The names end with NULL, and are in the order of the rows. */
extern const char *const OPERATION_NAMES[];
extern const struct mpi_operation OPERATIONS[];

#endif

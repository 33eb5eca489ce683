/* The keys of the mpi benchmark, and which of their combinations MPI allows. */
#ifndef BENCHMARKS_MPI_KEYS_H
#define BENCHMARKS_MPI_KEYS_H

#include "harness/api/benchmark.h"
#include "kernels/operations/call.h"

extern const struct parameter MPI_PARAMETERS[];

const struct mpi_operation *mpi_operation_of(const json_t *params);
void mpi_set_defaults(json_t *params);
/* A key that means nothing to the operation goes back to its default, so that one sweep can cover
 * many operations. A combination that MPI or this library lacks is refused. */
bool mpi_resolve(json_t *params, const struct site *site, struct error *error);
/* The call that resolved keys describe, without its group, pool and buffers. */
struct mpi_call mpi_call_of(const json_t *params);

#endif

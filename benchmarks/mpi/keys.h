/* The keys of the benchmark `mpi`, and what follows from them. */
#ifndef BENCHMARKS_MPI_KEYS_H
#define BENCHMARKS_MPI_KEYS_H

#include "harness/api/benchmark.h"
#include "kernels/operations/call.h"

extern const struct parameter MPI_KEYS[];

const struct mpi_operation *mpi_operation_of(const struct params *params);
/* For a case whose ranks are placed. A key that means nothing to the operation goes back to its
 * default, so that one sweep can cover many operations. A combination that MPI or this library
 * lacks is refused. */
bool mpi_settle_keys(struct params *params, struct error *error);
/* The call that settled keys describe, without its group, pool and buffers. */
struct mpi_call mpi_call_of(const struct params *params);

/* The ways of doing the operation's work with other operations, none of which should be faster. */
struct guidelines mpi_guidelines(struct arena *arena, const struct params *params);

/* A case's figures under the headings that the OSU micro-benchmarks print. `mean_seconds` is the
 * mean of the ranks' times, and `seconds` the slowest rank's. `streams` is the number of pairs of
 * threads that talk at once. */
json_t *mpi_osu_figures(const struct mpi_call *call, double mean_seconds, double seconds,
                        double streams);
struct osu_line mpi_osu_line(struct arena *arena, const struct entry *entry);

#endif

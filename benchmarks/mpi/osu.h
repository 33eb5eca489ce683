/* An mpi case's figures and title, as the OSU micro-benchmarks would print them. */
#ifndef BENCHMARKS_MPI_OSU_H
#define BENCHMARKS_MPI_OSU_H

#include "kernels/operations/call.h"

#include <jansson.h>

/* `mean_seconds` is the mean of the ranks' times, and `seconds` the slowest rank's. `streams` is
 * the number of pairs of threads that talk at once. */
json_t *osu_figures(const struct mpi_call *call, double mean_seconds, double seconds,
                    double streams);
/* For struct benchmark's osu_columns. */
json_t *osu_columns_of_operation(const json_t *entry);

#endif

/* Each benchmark joins a kernel to the harness. catalog.c lists them. */
#ifndef BENCHMARKS_BENCHMARKS_H
#define BENCHMARKS_BENCHMARKS_H

#include "harness/api/benchmark.h"

extern const struct benchmark peak_benchmark;
extern const struct benchmark multigrid_benchmark;
extern const struct benchmark transpose_benchmark;
extern const struct benchmark intercube_benchmark;
extern const struct benchmark bridge_benchmark;
extern const struct benchmark matching_benchmark;
extern const struct benchmark mpi_benchmark;
extern const struct benchmark links_benchmark;

extern const struct catalog headroom_catalog;

#endif

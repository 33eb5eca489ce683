/* The list of benchmarks. ROW(name) stands for the `name_benchmark` that a file here defines. */
#ifndef BENCHMARKS_BENCHMARKS_H
#define BENCHMARKS_BENCHMARKS_H

#include "harness/api/catalog.h"

#define EACH_BENCHMARK(ROW)                                                                        \
    ROW(peak)                                                                                      \
    ROW(multigrid)                                                                                 \
    ROW(transpose)                                                                                 \
    ROW(intercube)                                                                                 \
    ROW(bridge)                                                                                    \
    ROW(matching)                                                                                  \
    ROW(mpi)                                                                                       \
    ROW(links)                                                                                     \
    ROW(noise)                                                                                     \
    ROW(congestion)

#define DECLARE_BENCHMARK(name) extern const struct benchmark name##_benchmark;
EACH_BENCHMARK(DECLARE_BENCHMARK)

extern const struct catalog headroom_catalog;

#endif

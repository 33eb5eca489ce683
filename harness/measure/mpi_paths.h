/* Finds out what MPI uses, by sending a few messages from the first rank and watching where the
 * bytes go. No setting of the MPI library is consulted. */
#ifndef HARNESS_MEASURE_MPI_PATHS_H
#define HARNESS_MEASURE_MPI_PATHS_H

#include "harness/api/benchmark.h"

/* Collective. The team's first member gets an object with `within_node` and `between_nodes`, each
 * only if its MPI world has a rank there; docs/diagnosis.md has the fields. A simulation and a
 * testbed, whose paths are made up, get NULL. */
json_t *mpi_paths_measure(const struct context *context);

/* Whether TCP sockets carried the messages of one of those paths. */
static inline bool mpi_path_is_tcp(const json_t *path)
{
    return entry_number(path, "tcp_bytes") >= entry_number(path, "bytes") / 2;
}

#endif

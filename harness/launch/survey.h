/* Tries the launcher, and asks the compute nodes what they are. */
#ifndef HARNESS_LAUNCH_SURVEY_H
#define HARNESS_LAUNCH_SURVEY_H

#include "harness/launch/launcher.h"

/* Starts one MPI world with a rank on each node, or two ranks on a single node. In a Slurm job it
 * keeps the first launcher that can: srun with each PMI in turn, then mpiexec. The workers describe
 * their nodes, and that sets the launcher's `node_kinds` and `site`. Every node must see `folder`.
 * Unless `mpi_paths` is NULL, it gets what MPI appears to use (see measure/mpi_paths.h). */
bool survey_nodes(struct launcher *launcher, const char *folder, json_t **mpi_paths,
                  struct error *error);

#endif

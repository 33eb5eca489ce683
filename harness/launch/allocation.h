/* The nodes of the batch job that this process runs in, and how to start ranks on them. */
#ifndef HARNESS_LAUNCH_ALLOCATION_H
#define HARNESS_LAUNCH_ALLOCATION_H

#include "harness/launch/launcher.h"

bool allocation_is_slurm(void);
/* A host file's text for a Slurm job's nodes, for the caller to free; or NULL. */
char *allocation_slurm_hosts(int threads_per_core, struct error *error);

/* Starts one world on all nodes, or of two ranks on one, with no case to run. */
bool launcher_try(const struct launcher *launcher, const char *folder, struct error *error);
/* In a Slurm job, keeps the first way that starts such a world: srun with each PMI, then mpiexec.
 */
bool launcher_choose(struct launcher *launcher, const char *folder, struct error *error);

#endif

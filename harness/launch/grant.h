/* What a batch job was granted, where its variables do not tell. The scheduler is asked once, and
 * an answer that is missing or not understood changes nothing. */
#ifndef HARNESS_LAUNCH_GRANT_H
#define HARNESS_LAUNCH_GRANT_H

#include "harness/launch/hosts.h"

/* Completes an allocation that allocation_read has filled in. */
void grant_ask(struct arena *arena, struct allocation *allocation);

/* Reads the answers of `scontrol --details show job`, `show node` for one of the job's nodes, and
 * `show config`. */
struct slurm_grant slurm_grant_parse(const char *job, const char *node, const char *config);

/* The hosts have a slot for each line of PBS's node file, which counts `mpiprocs` and not cores.
 * This gives them the job's `ncpus` instead, or 0 slots where the job has the hosts to itself. It
 * reads the answers of `qstat -f` and of `pbsnodes` for one of the hosts, and $NCPUS or NULL. */
void pbs_grant_parse(struct arena *arena, const char *job, const char *node, const char *ncpus,
                     struct hosts *hosts);

#endif

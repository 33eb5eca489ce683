/* What a batch job was granted, where its variables do not tell. The scheduler is asked once, and
 * an answer that is missing or not understood changes nothing. */
#ifndef HARNESS_LAUNCH_GRANT_H
#define HARNESS_LAUNCH_GRANT_H

#include "common/list.h"

struct hosts;

/* Each count is that of the job's smallest node, and 0 if it is unknown. */
struct slurm_grant {
    int cores, gpus;
    int gpus_per_task;    /* of --gpus-per-task */
    bool shares_out_gpus; /* by that option or --ntasks-per-gpu, with no other --gpu-bind */
    /* Slingshot's virtual networks that a step gets only if it asks. Slurm refuses a step that asks
     * for one that the site does not offer. */
    bool offers_single_node_vni, offers_job_vni;
};

/* Reads the answers of `scontrol --details show job`, `show node` for one of the job's nodes, and
 * `show config`. */
struct slurm_grant slurm_grant_parse(const char *job, const char *node, const char *config);
struct slurm_grant slurm_grant_ask(struct arena *arena, const char *host);

/* The hosts have a slot for each line of PBS's node file, which counts `mpiprocs` and not cores.
 * This gives them the job's `ncpus` instead, or 0 slots where the job has the hosts to itself. It
 * reads the answers of `qstat -f` and of `pbsnodes` for one of the hosts, and $NCPUS or NULL. */
void pbs_grant_parse(struct arena *arena, const char *job, const char *node, const char *ncpus,
                     struct hosts *hosts);
void pbs_grant_ask(struct arena *arena, struct hosts *hosts);

#endif

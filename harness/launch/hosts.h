/* The hosts that a run may use: those of a host file, or of the batch job that it runs in. */
#ifndef HARNESS_LAUNCH_HOSTS_H
#define HARNESS_LAUNCH_HOSTS_H

#include "common/error.h"
#include "common/list.h"

#define MAX_HOSTS 262144
#define MAX_SLOTS 65536

/* What a line of a host file says for the launcher. Each may be NULL. */
struct host_options {
    const char *user, *ifhn, *binding, *port;
};

/* A node of a Flux instance. It has no cores for a host that is not one. */
struct broker {
    int rank, cores;
};

struct host {
    const char *name; /* as it was first typed */
    int64_t slots;    /* the ranks that it takes, or 0 for one on each core */
    struct host_options options;
    struct broker broker;
};
struct hosts LIST(struct host);

/* A line is `host`, `host:N`, `host slots=N` or `host max_slots=N`. The host may be `user@host`, an
 * IPv6 address, or a list with ranges such as `node[01-04,07],gpu1`. A host on several lines gets
 * their sum, and one with no slots is left out. A line without a count has `slots_per_line`. The
 * hosts are in the file's order. The text is changed. */
bool hosts_parse(struct arena *arena, char *text, const char *file_name, int slots_per_line,
                 struct hosts *hosts, struct error *error);

/* What grant.h learns of a Slurm job. Each count is that of the job's smallest node, and 0 if it is
 * unknown. */
struct slurm_grant {
    int cores, gpus;
    int gpus_per_task;    /* of --gpus-per-task */
    bool shares_out_gpus; /* by that option or --ntasks-per-gpu, with no other --gpu-bind */
    /* Slingshot's virtual networks that a step gets only if it asks. Slurm refuses a step that asks
     * for one that the site does not offer. */
    bool offers_single_node_vni, offers_job_vni;
};

struct allocation {
    struct hosts hosts; /* empty for this host alone */
    /* The processors that Slurm grants on its smallest node, or 0. They may be cores or hardware
     * threads, so this only caps the cores that the workers find. So do the slots from PBS. */
    int max_cores;
    bool slots_are_processors;
    struct slurm_grant slurm;
    bool is_slurm, is_flux, is_batch_job;
};

/* `hostfile` may be NULL. */
bool allocation_read(struct arena *arena, struct allocation *allocation, const char *hostfile,
                     struct error *error);
/* The ranks that fit every host, given the cores of the smallest one. */
int allocation_ranks_per_node(const struct allocation *allocation, int cores);
/* For hosts with unequal slots, a sentence that says how many stay unused by default; or NULL. */
const char *allocation_unused_slots(struct arena *arena, const struct allocation *allocation);

#endif

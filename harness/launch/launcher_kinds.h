/* The launchers that headroom knows, and how each is told where to put the ranks. */
#ifndef HARNESS_LAUNCH_LAUNCHER_KINDS_H
#define HARNESS_LAUNCH_LAUNCHER_KINDS_H

#include "harness/launch/hosts.h"

#include <stdio.h>

/* Where one launcher command is to put its ranks. Ranks are numbered host by host. */
struct host_layout {
    int ranks, threads;
    struct hosts hosts; /* their slots are the ranks that this command puts there */
    int max_ranks_per_host;
    int commands_on_host;  /* this one included; if there are several, each has only one host */
    const char *host_file; /* the path of the file that print_host writes */
    bool launcher_binds;
    bool has_other_jobs; /* the case has several jobs, which must reach each other */
    bool deals_gpus;     /* the workers share out their host's GPUs themselves */
    const struct slurm_grant *slurm;
};

struct launcher_kind {
    const char *version_text; /* found in what it prints for --version; or NULL */
    /* Writes a line of the file of hosts. NULL if the launcher takes no such file. */
    void (*print_host)(FILE *out, const struct host_layout *layout, const struct host *host);
    /* One of these two is set: the option that takes the file of hosts, or a function that adds the
     * arguments that name them. It fails on a layout that the launcher cannot express. */
    const char *file_option;
    bool (*add_hosts)(struct arena *arena, struct texts *words, const struct host_layout *layout,
                      struct error *error);
};

/* The second replaces each {name} in a site's words, such as `aprun -n {ranks}`. */
extern const struct launcher_kind SRUN_LAUNCHER, TEMPLATE_LAUNCHER;
/* A PALS that can give a Slingshot VNI to the ranks of one node. */
extern const struct launcher_kind PALS_VNI_LAUNCHER;

/* The kind of the launcher with these words. With `may_ask`, it may be run with --version. */
const struct launcher_kind *launcher_kind_of(struct arena *arena, struct texts words, bool may_ask);
/* Whether the template says which hosts to use. */
bool launcher_template_names_hosts(struct texts words);

#endif

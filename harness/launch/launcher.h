/* The program that starts MPI jobs, such as mpiexec or srun, and the nodes that it may use. */
#ifndef HARNESS_LAUNCH_LAUNCHER_H
#define HARNESS_LAUNCH_LAUNCHER_H

#include "harness/api/benchmark.h"
#include "harness/launch/allocation.h"
#include "harness/launch/launcher_kinds.h"

struct launcher {
    json_t *words; /* the launcher, and the user's arguments for it */
    const struct launcher_kind *kind;
    json_t *mpiexec, *arguments;
    bool may_choose; /* in a Slurm job where the user has named no launcher */
    char *program;   /* this executable */
    struct allocation allocation;
    /* These describe this host until the compute nodes have been surveyed; see survey.h. */
    json_t *node_kinds;
    struct site site;
};

/* Both texts may be NULL. The launcher is $MPIEXEC, or else the one that belongs to this build. */
bool launcher_open(struct launcher *launcher, const char *hostfile, const char *arguments,
                   struct error *error);
/* Accepts a half-built launcher. */
void launcher_close(struct launcher *launcher);
/* Switches to one of the launchers that it may choose from, counting from 0. False past the last.
 */
bool launcher_take_candidate(struct launcher *launcher, int candidate);
/* Takes over a list of node kinds, and works out the site from it. */
void launcher_set_node_kinds(struct launcher *launcher, json_t *kinds);
/* Whether the ranks may run on other hosts than this one. */
bool launcher_reaches_other_hosts(const struct launcher *launcher);

#endif

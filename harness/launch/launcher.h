/* The program that starts MPI jobs, such as mpiexec or srun, and the nodes that it may use. */
#ifndef HARNESS_LAUNCH_LAUNCHER_H
#define HARNESS_LAUNCH_LAUNCHER_H

#include "common/process.h"
#include "harness/api/job_plan.h"
#include "harness/launch/launcher_kinds.h"
#include "harness/machine/node.h"

struct launcher {
    struct texts words; /* the launcher, and the user's arguments for it */
    const struct launcher_kind *kind;
    struct texts mpiexec, arguments;
    bool may_choose;     /* in a Slurm job where the user has named no launcher */
    bool takes_flux;     /* the same in a Flux instance */
    const char *program; /* this executable */
    struct allocation allocation;
    /* These describe this host until survey_nodes has asked the compute nodes. */
    struct node_kinds node_kinds;
    struct site site;
};

/* Both texts may be NULL. The launcher is $MPIEXEC, or else the one that belongs to this build. */
bool launcher_open(struct arena *arena, struct launcher *launcher, const char *hostfile,
                   const char *arguments, struct error *error);
/* Switches to a launcher that it may choose from, counting from 0. False past the last. */
bool launcher_take_candidate(struct arena *arena, struct launcher *launcher, int candidate);
/* Works out the site too. */
void launcher_set_node_kinds(struct launcher *launcher, struct node_kinds kinds);
/* Whether the ranks may run on other hosts than this one. */
bool launcher_reaches_other_hosts(const struct launcher *launcher);

/* One launcher command of a launch. */
struct job_start {
    const struct launcher *launcher;
    const struct shape *shape;
    struct named_texts variables; /* the case's env.NAME keys */
    int job;
    const char *folder; /* the launch's scratch folder */
    bool records;       /* as in struct launch */
    bool wraps_program; /* it starts a user's program, and no workers */
    bool profiles_kernel;
    double start_seconds; /* that the workers have to meet each other */
};

/* The name by which the other jobs reach this one; or "" if only its workers can know. */
const char *launcher_host_of_job(const struct launcher *launcher, const struct shape *shape,
                                 int job);
/* Fails if the launcher cannot place the shape's ranks, but sets the command either way. */
bool launcher_command(struct arena *arena, const struct job_start *start,
                      struct command_line *command, struct error *error);
/* Writes the file of hosts that the command may name. */
bool launcher_write_hosts(struct arena *arena, const struct job_start *start, struct error *error);

#endif

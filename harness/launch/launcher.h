/* Turns a job of a shape into the mpiexec or srun command that starts it. */
#ifndef HARNESS_LAUNCH_LAUNCHER_H
#define HARNESS_LAUNCH_LAUNCHER_H

#include "common/process.h"
#include "harness/cases/shape.h"

struct launcher {
    json_t *words; /* mpiexec or srun, and the user's arguments for it */
    json_t *mpiexec, *arguments;
    bool in_allocation;
    bool may_choose; /* in a Slurm job, where the user has named no launcher */
    json_t *hosts;   /* names from the host file or the batch job; empty for this host alone */
    char *program;   /* this executable */
    json_t *machine; /* this host, for the record */
    struct site site;
};

/* Both texts may be NULL. The launcher is $MPIEXEC, or else the one that belongs to this build. */
bool launcher_open(struct launcher *launcher, const char *hostfile, const char *arguments,
                   struct error *error);
/* Takes one of the ways that it may choose from, counting from 0. False past the last. */
bool launcher_take_way(struct launcher *launcher, int way);
/* Accepts a half-built launcher. */
void launcher_close(struct launcher *launcher);

/* The name by which the other jobs reach this one. */
const char *launcher_host_of_job(const struct launcher *launcher, const struct shape *shape,
                                 int job);
struct command_line launcher_command(const struct launcher *launcher, const struct shape *shape,
                                     int job, const char *folder);
void launcher_command_release(struct command_line *command);

/* Appends words as a shell would split them, with quotes but no expansion of any kind. */
bool launcher_split(const char *text, json_t *words, struct error *error);

#endif

/* The command line and the environment that start one job of a shape. */
#ifndef HARNESS_LAUNCH_LAUNCHER_COMMAND_H
#define HARNESS_LAUNCH_LAUNCHER_COMMAND_H

#include "common/process.h"
#include "harness/cases/shape.h"
#include "harness/launch/launcher.h"

/* One launcher command of a launch. */
struct job_start {
    const struct launcher *launcher;
    const struct shape *shape;
    const json_t *variables; /* the case's env.NAME keys, by name; may be NULL */
    int job;
    const char *folder;   /* the launch's scratch folder */
    bool wraps_program;   /* it starts a user's program, and no workers */
    double start_seconds; /* that the workers have to meet each other */
};

/* The name by which the other jobs reach this one; or "" if only its workers can know. */
const char *launcher_host_of_job(const struct launcher *launcher, const struct shape *shape,
                                 int job);
/* Fails if the launcher cannot place the shape's ranks. Release the command either way. */
bool launcher_command(const struct job_start *start, struct command_line *command,
                      struct error *error);
void launcher_command_release(struct command_line *command);
/* Writes the file of hosts that the command may name. */
bool launcher_write_hosts(const struct job_start *start, struct error *error);

#endif

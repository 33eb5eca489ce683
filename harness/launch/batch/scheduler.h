/* A batch system. Adding one is a file and a line in submit.c. */
#ifndef HARNESS_LAUNCH_BATCH_SCHEDULER_H
#define HARNESS_LAUNCH_BATCH_SCHEDULER_H

#include <jansson.h>
#include <stdbool.h>
#include <stdio.h>

#define JOB_LOG "job.log"
#define WARNING_SECONDS 90

/* Its texts are single words that need no quotes, or NULL. */
struct job {
    int nodes;
    long cores; /* on each; 0 for the scheduler's choice */
    long seconds;
    const char *partition, *account;
    bool exclusive;
};

enum job_state { JOB_ALIVE, JOB_OVER, JOB_UNKNOWN };

struct scheduler {
    const char *name;
    const char *prefix; /* of a directive */
    void (*print_directives)(FILE *out, const struct job *job);
    const char *submit[3]; /* the words before the script's name, and a NULL */
    json_t *(*ask)(const char *id);
    enum job_state (*read_answer)(const char *answer, int status);
};

extern const struct scheduler slurm_scheduler;
extern const struct scheduler pbs_scheduler;

#endif

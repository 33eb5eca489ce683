/* A batch system. To add one, write a file like slurm.c and list it in order.c. */
#ifndef HARNESS_LAUNCH_BATCH_SCHEDULER_H
#define HARNESS_LAUNCH_BATCH_SCHEDULER_H

#include "common/error.h"
#include "common/list.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

#define JOB_LOG "job.log"
#define WARNING_SECONDS 90

/* Its partition and account are single words, or NULL. */
struct job {
    int nodes;
    long cores; /* on each; 0 for the scheduler's choice */
    long seconds;
    const char *partition, *account;
    bool exclusive;
    const char *directives; /* the user's own lines, which follow ours; or NULL */
};

enum job_state { JOB_ALIVE, JOB_OVER, JOB_UNKNOWN };

struct scheduler {
    const char *name;
    const char *prefix; /* of a directive */
    /* Optional: fills in what the scheduler must be told, or refuses what it would not grant. */
    bool (*complete)(struct job *job, struct error *error);
    void (*print_directives)(FILE *out, const struct job *job);
    /* The words before the script's name. The second may be NULL. */
    const char *submit, *submit_option;
    bool (*is_id)(const char *line); /* of their output */
    bool passes_environment;         /* otherwise the script sets what the run needs of it */
    /* The command that asks for a job's state. `cluster` is empty unless the scheduler named one.
     */
    struct texts (*ask)(struct arena *arena, const char *id, const char *cluster);
    enum job_state (*read_answer)(const char *answer, int status);
    /* Optional: why the scheduler ended the job, within the answer that it is over; or "". */
    const char *(*read_reason)(const char *answer);
};

extern const struct scheduler slurm_scheduler;
extern const struct scheduler pbs_scheduler;
extern const struct scheduler flux_scheduler;

/* 123, 123;cluster or 123.server. */
static inline bool is_numbered_id(const char *line)
{
    return isdigit((unsigned char)*line) && strpbrk(line, " \t") == NULL;
}

/* In a directive, a # would start a comment unless the word is quoted. */
static inline void print_directive(FILE *out, const char *start, const char *word)
{
    if (word != NULL)
        fprintf(out, strchr(word, '#') != NULL ? "%s\"%s\"\n" : "%s%s\n", start, word);
}

#endif

/* PBS Professional and OpenPBS. */
#include "harness/launch/batch/scheduler.h"

#include "common/process.h"

#include <stdlib.h>

#define ANSWER_SECONDS 60

/* The processors of the site's smallest host, which any host can grant; or 0 if it is unknown. */
static long smallest_host(void)
{
    static const char LABEL[] = " resources_available.ncpus = ";
    int status = 0;
    char *const answer = process_capture(TEXTS("pbsnodes", "-a"), NULL, ANSWER_SECONDS, &status);
    long min = 0;
    for (const char *line = strstr(answer, LABEL); line != NULL; line = strstr(line + 1, LABEL)) {
        const long count = strtol(line + strlen(LABEL), NULL, 10);
        min = count > 0 && (min == 0 || count < min) ? count : min;
    }
    free(answer);
    return status == 0 ? min : 0;
}

/* PBS's cgroups hook confines even an exclusive job to its `ncpus`, whose default is 1. */
static bool complete(struct job *job, struct error *error)
{
    if (job->cores > 0 || !job->exclusive ||
        (job->directives != NULL && strstr(job->directives, "ncpus=") != NULL))
        return true;
    job->cores = smallest_host();
    return job->cores > 0 ||
           FAIL(error, "pbsnodes does not tell how many cores a host has, and PBS may confine even "
                       "an exclusive job to one: add --cores");
}

static void print_directives(FILE *out, const struct job *job)
{
    fprintf(out, "#PBS -N headroom\n#PBS -l select=%d", job->nodes);
    if (job->cores > 0)
        fprintf(out, ":ncpus=%ld:mpiprocs=%ld", job->cores, job->cores);
    fprintf(out, "\n#PBS -l place=scatter%s\n#PBS -l walltime=%ld:%02ld:%02ld\n",
            job->exclusive ? ":exclhost" : "", job->seconds / 3600, job->seconds / 60 % 60,
            job->seconds % 60);
    print_directive(out, "#PBS -q ", job->partition);
    print_directive(out, "#PBS -A ", job->account);
    fputs("#PBS -j oe\n#PBS -o " JOB_LOG "\n#PBS -r y\n", out);
}

static struct texts ask(struct arena *arena, const char *id, const char *cluster)
{
    (void)cluster;
    struct texts words = {0};
    texts_extend(arena, &words, TEXTS("qstat", "-f", id));
    return words;
}

static enum job_state read_answer(const char *answer, int status)
{
    if (strstr(answer, "Unknown Job Id") != NULL || strstr(answer, "Job has finished") != NULL ||
        strstr(answer, "job_state = F") != NULL || strstr(answer, "job_state = C") != NULL)
        return JOB_OVER;
    return status == 0 ? JOB_ALIVE : JOB_UNKNOWN;
}

/* `qsub -V` would pass the whole environment, but can keep a job from starting on some sites. */
const struct scheduler pbs_scheduler = {
    .name = "pbs",
    .prefix = "#PBS",
    .complete = complete,
    .print_directives = print_directives,
    .submit = "qsub",
    .is_id = is_numbered_id,
    .ask = ask,
    .read_answer = read_answer,
};

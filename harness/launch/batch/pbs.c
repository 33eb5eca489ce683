/* PBS Professional and OpenPBS. */
#include "harness/launch/batch/scheduler.h"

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
    .print_directives = print_directives,
    .submit = "qsub",
    .is_id = is_numbered_id,
    .ask = ask,
    .read_answer = read_answer,
};

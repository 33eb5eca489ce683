#include "harness/launch/batch/scheduler.h"

#include <string.h>

static void print_directives(FILE *out, const struct job *job)
{
    fprintf(out,
            "#SBATCH --job-name=headroom\n#SBATCH --nodes=%d\n#SBATCH --time=%ld:%02ld:%02ld\n",
            job->nodes, job->seconds / 3600, job->seconds / 60 % 60, job->seconds % 60);
    if (job->cores > 0)
        fprintf(out, "#SBATCH --ntasks-per-node=%ld\n", job->cores);
    print_directive(out, "#SBATCH --partition=", job->partition);
    print_directive(out, "#SBATCH --account=", job->account);
    fputs(job->exclusive ? "#SBATCH --exclusive\n" : "", out);
    fputs("#SBATCH --output=" JOB_LOG "\n#SBATCH --open-mode=append\n#SBATCH --requeue\n", out);
    /* The warning can come a minute early, which would stop a short job as it starts. */
    if (job->seconds >= 4L * WARNING_SECONDS)
        fprintf(out, "#SBATCH --signal=B:USR1@%d\n", WARNING_SECONDS);
}

static json_t *ask(const char *id, const char *cluster)
{
    return json_pack("[s, s, s, s+, o*]", "squeue", "--noheader", "--format=state=%T",
                     "--jobs=", id,
                     *cluster != '\0' ? json_sprintf("--clusters=%s", cluster) : NULL);
}

/* Without --states, squeue lists a job only until it has ended. */
static enum job_state read_answer(const char *answer, int status)
{
    if (status != 0)
        return strstr(answer, "Invalid job id") != NULL ? JOB_OVER : JOB_UNKNOWN;
    return strstr(answer, "state=") != NULL ? JOB_ALIVE : JOB_OVER;
}

const struct scheduler slurm_scheduler = {
    .name = "slurm",
    .prefix = "#SBATCH",
    .print_directives = print_directives,
    .submit = {"sbatch", "--parsable", NULL},
    .passes_environment = true,
    .ask = ask,
    .read_answer = read_answer,
};

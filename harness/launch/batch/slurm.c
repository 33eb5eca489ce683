#include "harness/launch/batch/scheduler.h"

static bool complete(struct job *job, struct error *error)
{
    return job->cores == 0 || job->directives == NULL ||
           strstr(job->directives, "--ntasks-per-gpu") == NULL ||
           FAIL(error,
                "--cores asks for a task on each core, which Slurm rejects beside "
                "--ntasks-per-gpu: leave --cores out, and give each task its processors with "
                "--directive=--cpus-per-task=N");
}

static void print_directives(FILE *out, const struct job *job)
{
    fprintf(out,
            "#SBATCH --job-name=headroom\n#SBATCH --nodes=%d\n#SBATCH --time=%ld:%02ld:%02ld\n",
            job->nodes, job->seconds / 3600, job->seconds / 60 % 60, job->seconds % 60);
    /* Otherwise most sites give a task one hardware thread, and two tasks one core. */
    if (job->cores > 0)
        fprintf(out, "#SBATCH --ntasks-per-node=%ld\n#SBATCH --threads-per-core=1\n", job->cores);
    print_directive(out, "#SBATCH --partition=", job->partition);
    print_directive(out, "#SBATCH --account=", job->account);
    fputs(job->exclusive ? "#SBATCH --exclusive\n" : "", out);
    fputs("#SBATCH --output=" JOB_LOG "\n#SBATCH --open-mode=append\n#SBATCH --requeue\n", out);
    /* The warning can come a minute early, which would stop a short job as it starts. */
    if (job->seconds >= 4L * WARNING_SECONDS)
        fprintf(out, "#SBATCH --signal=B:USR1@%d\n", WARNING_SECONDS);
}

static struct texts ask(struct arena *arena, const char *id, const char *cluster)
{
    struct texts words = TEXTS("squeue", "--noheader", "--format=state=%T");
    texts_add(arena, &words, "--jobs=%s", id);
    if (*cluster != '\0')
        texts_add(arena, &words, "--clusters=%s", cluster);
    return words;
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
    .complete = complete,
    .print_directives = print_directives,
    .submit = "sbatch",
    .submit_option = "--parsable",
    .passes_environment = true,
    .is_id = is_numbered_id,
    .ask = ask,
    .read_answer = read_answer,
};

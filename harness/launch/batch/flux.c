#include "harness/launch/batch/scheduler.h"

#define REASON "reason="

static const char FORMAT[] = "--format=state={state} " REASON "{exception.note}";

/* Without a number of cores, Flux gives whole nodes. */
static void print_directives(FILE *out, const struct job *job)
{
    fprintf(out, "# flux: --job-name=headroom\n# flux: --nodes=%d\n# flux: --time-limit=%lds\n",
            job->nodes, job->seconds);
    if (job->cores > 0)
        fprintf(out, "# flux: --nslots=%d\n# flux: --cores-per-slot=%ld\n", job->nodes, job->cores);
    print_directive(out, "# flux: --queue=", job->partition);
    print_directive(out, "# flux: --bank=", job->account);
    fputs(job->exclusive ? "# flux: --exclusive\n" : "", out);
    fputs("# flux: --output=" JOB_LOG "\n# flux: --setopt=output.mode=append\n", out);
    if (job->seconds >= 4L * WARNING_SECONDS)
        fprintf(out, "# flux: --signal=USR1@%ds\n", WARNING_SECONDS);
}

/* An f, and a number in base 58. */
static bool is_id(const char *line)
{
    static const char DIGITS[] = "123456789ABCDEFGHJKLMNPQRSTUVWXYZabcdefghijkmnopqrstuvwxyz";
    return line[0] == 'f' && line[1] != '\0' && line[1 + strspn(line + 1, DIGITS)] == '\0';
}

static struct texts ask(struct arena *arena, const char *id, const char *cluster)
{
    (void)cluster;
    struct texts words = {0};
    texts_extend(arena, &words, TEXTS("flux", "jobs", "--no-header", FORMAT, id));
    return words;
}

/* Flux forgets a job some time after it has ended. */
static enum job_state read_answer(const char *answer, int status)
{
    if (strstr(answer, "state=INACTIVE") != NULL ||
        (strstr(answer, "JobID ") != NULL && strstr(answer, " unknown") != NULL))
        return JOB_OVER;
    return status == 0 && strstr(answer, "state=") != NULL ? JOB_ALIVE : JOB_UNKNOWN;
}

/* Flux may take a job that it can never run, and then leaves no log. */
static const char *read_reason(const char *answer)
{
    const char *const reason = strstr(answer, REASON);
    return reason != NULL ? reason + strlen(REASON) : "";
}

const struct scheduler flux_scheduler = {
    .name = "flux",
    .prefix = "# flux:",
    .print_directives = print_directives,
    .submit = "flux",
    .submit_option = "batch",
    .is_id = is_id,
    .passes_environment = true,
    .ask = ask,
    .read_answer = read_answer,
    .read_reason = read_reason,
};

/* `headroom submit SUITE|FILE|BENCHMARK [key=value ...] --scheduler slurm|pbs|flux` */
#include "harness/cli/commands.h"

#include "common/clock.h"
#include "common/json_file.h"
#include "common/process.h"
#include "common/signals.h"
#include "common/text.h"
#include "harness/analysis/verdict.h"
#include "harness/cases/cases.h"
#include "harness/launch/batch/order.h"
#include "harness/output/metrics.h"
#include "harness/output/table.h"
#include "harness/records/provenance.h"
#include "harness/records/store.h"
#include "harness/records/summary.h"

#include <math.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>

#define SCRIPT "job.sh"
#define ANSWER_SECONDS 120
#define MAX_SILENT_SECONDS 1800
#define MAX_WAIT_SECONDS (14 * 24 * 3600)
#define MARGIN_SECONDS 300

struct accepted_job {
    const char *id, *cluster, *folder;
};

struct submission {
    struct arena arena;
    struct order order;
    struct sweeps sweeps;
    const char *program;
    struct accepted_jobs LIST(struct accepted_job) jobs;
};

/* Estimates the time unless it was given. The nodes are not known yet, so a typical size stands in.
 */
static bool estimate_time(const struct submission *it, struct job *job, struct error *error)
{
    const struct site site = {.nodes = job->nodes, .cores_per_node = 64, .cache_per_node = 32e6};
    struct arena arena = {0};
    struct cases cases = {0};
    const bool good = cases_expand(&arena, it->sweeps, &site, &cases, error);
    double seconds = MARGIN_SECONDS + WARNING_SECONDS;
    FOR_EACH (const struct planned_case, item, cases)
        seconds += estimate_seconds(&item->spec.params);
    arena_release(&arena);
    job->seconds = job->seconds > 0 ? job->seconds : 60 * (long)ceil(seconds / 60);
    return good;
}

/* From the last line that is an id. A banner may come first. The id is NULL if there is no such
 * line. */
static struct accepted_job job_in(const struct scheduler *scheduler, char *answer,
                                  const char *folder)
{
    struct accepted_job job = {0};
    for (char *rest = answer; rest != NULL;) {
        char *line = strsep(&rest, "\r\n");
        line = provenance_plain_job_id(line);
        if (!scheduler->is_id(line))
            continue;
        const char *const id = strsep(&line, ";");
        job = (struct accepted_job){id, text_or_empty(line), folder};
    }
    return job;
}

/* A job would measure nothing there, and the old records would give its verdict. */
static bool holds_finished_run(struct arena *arena, const char *folder)
{
    static const struct codec_field FIELDS[] = {{FIELD(struct run, completed)}, {0}};
    static const struct codec COMPLETION_CODEC = STRUCT_CODEC(struct run, FIELDS);
    struct run run = {0};
    struct error ignored;
    return json_file_read(folder, "run.json", &COMPLETION_CODEC, arena, &run, &ignored) &&
           run.completed;
}

static bool submit_script(struct submission *it, const struct job *job, const char *folder,
                          struct error *error)
{
    const struct scheduler *const scheduler = it->order.scheduler;
    struct draft draft;
    if (!folder_make(folder, error) || !draft_open(&draft, folder, SCRIPT, error))
        return false;
    script_print(draft.out, &it->order, job, it->program, folder);
    if (!draft_commit(&draft, error))
        return false;
    const struct texts words = scheduler->submit_option != NULL
                                   ? TEXTS(scheduler->submit, scheduler->submit_option, SCRIPT)
                                   : TEXTS(scheduler->submit, SCRIPT);
    int status = 0;
    char *const answer =
        arena_adopt(&it->arena, process_capture(words, folder, ANSWER_SECONDS, &status));
    error_set(error, "%s did not take %s/" SCRIPT ": %s", scheduler->submit, folder, answer);
    const struct accepted_job accepted = job_in(scheduler, answer, folder);
    if (status != 0 || accepted.id == NULL)
        return false;
    printf("job %s on %d node%s: %s\n", accepted.id, job->nodes, job->nodes > 1 ? "s" : "", folder);
    fflush(stdout);
    APPEND(&it->arena, &it->jobs, accepted);
    return true;
}

static int submit_all(struct submission *it, const char *parent)
{
    const struct values counts = it->order.node_counts;
    FOR_EACH (const struct value, nodes, counts) {
        struct job job = it->order.job;
        struct error error;
        job.nodes = (int)nodes->integer;
        const char *const folder =
            counts.count > 1 ? arena_format(&it->arena, "%s/nodes-%d", parent, job.nodes) : parent;
        if (!estimate_time(it, &job, &error))
            return complain(EXIT_USAGE, "%s", error.text);
        if (it->order.is_dry)
            script_print(stdout, &it->order, &job, it->program, folder);
        else if (holds_finished_run(&it->arena, folder))
            return complain(
                EXIT_USAGE,
                "%s already holds a run, and a run is never overwritten: name another folder",
                folder);
        else if (!submit_script(it, &job, folder, &error))
            return complain(EXIT_FAILED, "%s", error.text);
    }
    if (it->jobs.count > 1) {
        fputs("To draw them together: headroom plot ", stderr);
        text_print_for_shell(stderr, parent);
        fputs("/nodes-*\n", stderr);
    }
    return EXIT_FINE;
}

static bool await_end(struct arena *arena, const struct scheduler *scheduler,
                      const struct accepted_job *job, int signals, struct error *error)
{
    const double start = clock_seconds();
    double answered = start;
    const struct texts words = scheduler->ask(arena, job->id, job->cluster);
    enum job_state state = JOB_ALIVE;
    while (state != JOB_OVER && signals_pending() == 0 &&
           clock_seconds() < answered + MAX_SILENT_SECONDS &&
           clock_seconds() < start + MAX_WAIT_SECONDS) {
        poll_until(signals, POLLIN,
                   clock_seconds() + fmin(60, 0.5 + (clock_seconds() - start) / 20));
        int status = 0;
        char *const answer = process_capture(words, NULL, ANSWER_SECONDS, &status);
        state = scheduler->read_answer(answer, status);
        answered = state != JOB_UNKNOWN       ? clock_seconds()
                   : status == EXIT_NOT_FOUND ? -INFINITY
                                              : answered;
        error_set(error, "no longer waiting for job %s, which stays with the scheduler: %s",
                  job->id, answer);
        if (state == JOB_OVER && scheduler->read_reason && *scheduler->read_reason(answer) != '\0')
            complain(EXIT_FAILED, "%s ended job %s: %s", scheduler->name, job->id,
                     scheduler->read_reason(answer));
        free(answer);
    }
    return state == JOB_OVER;
}

/* PBS may spell the server after an id's number in two ways. */
static bool was_written_by(const struct run *run, const char *id)
{
    const char *const writer = text_or_empty(
        run->resumed.count > 0 ? run->resumed.items[run->resumed.count - 1].job_id : run->job_id);
    return strcspn(writer, ".") == strcspn(id, ".") && strncmp(writer, id, strcspn(id, ".")) == 0;
}

/* The verdict comes from the records, since a scheduler's own exit status can hide a failed job. */
static int status_of_job(const struct catalog *catalog, const char *id, const char *folder)
{
    struct summary summary;
    struct error error;
    if (!summary_load(&summary, folder, &error))
        return complain(EXIT_FAILED, "job %s has ended, and %s; see %s/" JOB_LOG, id, error.text,
                        folder);
    if (!was_written_by(&summary.run, id)) {
        summary_release(&summary);
        return complain(
            EXIT_FAILED,
            "job %s has ended without a result: the run in %s is another job's; see %s/" JOB_LOG,
            id, folder, folder);
    }
    summaries_adopt(catalog, &summary, 1);
    table_print(stdout, summary.entries);
    putchar('\n');
    metrics_print(stdout, summary.entries);
    const int status = !summary.run.completed
                           ? complain(EXIT_FAILED,
                                      "job %s ended before its run was complete; submitting again "
                                      "with the same --out resumes it",
                                      id)
                           : verdict_exit_status(verdict_of(&summary.arena, &summary).verdict);
    summary_release(&summary);
    return status;
}

static int follow_all(struct submission *it, const struct catalog *catalog)
{
    const int signals = signals_open();
    int status = EXIT_FINE;
    FOR_EACH (const struct accepted_job, job, it->jobs) {
        struct error error = {"no longer waiting; the jobs stay with the scheduler"};
        if (!await_end(&it->arena, it->order.scheduler, job, signals, &error))
            return complain(signals_pending() ? EXIT_SIGNAL + signals_pending() : EXIT_FAILED, "%s",
                            error.text);
        const int own = status_of_job(catalog, job->id, job->folder);
        status = status == EXIT_FAILED || own == EXIT_FINE ? status : own;
    }
    return status;
}

static int submit(struct submission *it, const struct catalog *catalog, int count, char **arguments)
{
    struct order *const order = &it->order;
    struct error error;
    if (!order_parse(&it->arena, order, count, arguments, &error) ||
        !(order->words.count > 0 || FAIL(&error, "submit needs a suite, a file or a benchmark")) ||
        !sweeps_from_arguments(&it->arena, catalog, (char *const *)order->words.items,
                               (int)order->words.count, &it->sweeps, &error))
        return complain(EXIT_USAGE, "%s", error.text);
    if (order->is_dry)
        return submit_all(it, order->out != NULL ? order->out : "results/DATE");
    const char *const parent =
        arena_adopt(&it->arena, store_name_folder(order->out, false, &error));
    const int status =
        parent != NULL ? submit_all(it, parent) : complain(EXIT_USAGE, "%s", error.text);
    return status == EXIT_FINE && order->waits ? follow_all(it, catalog) : status;
}

int command_submit(const struct catalog *catalog, int count, char **arguments)
{
    struct submission it = {0};
    it.program = arena_adopt(&it.arena, realpath("/proc/self/exe", NULL));
    const int status = submit(&it, catalog, count, arguments);
    arena_release(&it.arena);
    return status;
}

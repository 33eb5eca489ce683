/* `headroom submit SUITE|FILE|BENCHMARK [key=value ...] --scheduler slurm|pbs` */
#include "harness/launch/batch/script.h"

#include "common/clock.h"
#include "common/files.h"
#include "common/memory.h"
#include "common/process.h"
#include "common/signals.h"
#include "common/text.h"
#include "harness/cli/commands.h"
#include "harness/output/table.h"
#include "harness/records/store.h"
#include "harness/records/summary.h"

#include <ctype.h>
#include <math.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>

#define SCRIPT "job.sh"
#define ANSWER_SECONDS 120
#define MAX_SILENT_SECONDS 1800
#define MAX_WAIT_SECONDS (14 * 24 * 3600)
#define MARGIN_SECONDS 300

struct submission {
    const struct order *order;
    const struct sweeps *sweeps;
    char *program;
    json_t *words;
    json_t *jobs; /* id and folder of each that was accepted */
};

/* Estimates the time unless it was given. The nodes are not known yet, so a typical size stands in.
 */
static bool estimate_time(const struct submission *it, struct job *job, struct error *error)
{
    struct cases cases = {0};
    const bool good = cases_expand(
        it->sweeps,
        &(struct site){.nodes = job->nodes, .cores_per_node = 64, .cache_per_node = 32e6}, &cases,
        error);
    double seconds = MARGIN_SECONDS + WARNING_SECONDS;
    for (int64_t i = 0; i < cases.count; i++)
        seconds += estimate_seconds(cases.items[i].params);
    cases_release(&cases);
    job->seconds = job->seconds > 0 ? job->seconds : 60 * (long)ceil(seconds / 60);
    return good;
}

/* The `id` and `cluster` in the last line that is an id: 123, 123;cluster or 123.server. A banner
 * may come first. */
static json_t *id_in(char *answer)
{
    json_t *id = NULL;
    for (char *rest = answer; rest != NULL;) {
        const char *const line = strsep(&rest, "\r\n");
        if (!isdigit((unsigned char)*line) || strpbrk(line, " \t") != NULL)
            continue;
        json_decref(id);
        const size_t length = strcspn(line, ";");
        id = json_pack("{s:s#, s:s}", "id", line, (int)length, "cluster",
                       line + length + (line[length] != '\0'));
    }
    return id;
}

/* A job would measure nothing there, and the old records would give its verdict. */
static bool holds_finished_run(const char *folder)
{
    char *const path = text_format("%s/run.json", folder);
    json_t *const run = json_load_file(path, 0, NULL);
    const bool is_finished = json_is_true(entry_get(run, "completed"));
    json_decref(run);
    free(path);
    return is_finished;
}

static bool submit_script(const struct submission *it, const struct job *job, const char *folder,
                          struct error *error)
{
    const struct scheduler *const scheduler = it->order->scheduler;
    struct draft draft;
    if (!folder_make(folder, error) || !draft_open(&draft, folder, SCRIPT, error))
        return false;
    script_print(draft.out, it->order, job, it->program, it->words, folder);
    if (!draft_commit(&draft, error))
        return false;
    json_t *const words =
        json_pack("[s, s*, s]", scheduler->submit[0], scheduler->submit[1], SCRIPT);
    int status = 0;
    char *const answer = process_capture(words, folder, ANSWER_SECONDS, &status);
    error_set(error, "%s did not take %s/" SCRIPT ": %s", scheduler->submit[0], folder, answer);
    json_t *const id = status == 0 ? id_in(answer) : NULL;
    if (id != NULL) {
        printf("job %s on %d node%s: %s\n", entry_text(id, "id"), job->nodes,
               job->nodes > 1 ? "s" : "", folder);
        fflush(stdout);
        json_object_set_new(id, "folder", json_string_nocheck(folder));
        json_array_append_new(it->jobs, id);
    }
    free(answer);
    json_decref(words);
    return id != NULL;
}

static int submit_all(const struct submission *it, const char *parent)
{
    const json_t *const counts = it->order->node_counts;
    int status = EXIT_FINE;
    for (size_t i = 0; i < json_array_size(counts) && status == EXIT_FINE; i++) {
        struct job job = it->order->job;
        struct error error;
        job.nodes = (int)json_integer_value(json_array_get(counts, i));
        char *const folder =
            text_format(json_array_size(counts) > 1 ? "%s/nodes-%d" : "%s", parent, job.nodes);
        if (!estimate_time(it, &job, &error))
            status = complain(EXIT_USAGE, "%s", error.text);
        else if (it->order->is_dry)
            script_print(stdout, it->order, &job, it->program, it->words, folder);
        else if (holds_finished_run(folder))
            status = complain(
                EXIT_USAGE,
                "%s already holds a run, and a run is never overwritten: name another folder",
                folder);
        else if (!submit_script(it, &job, folder, &error))
            status = complain(EXIT_FAILED, "%s", error.text);
        free(folder);
    }
    if (status == EXIT_FINE && json_array_size(it->jobs) > 1) {
        fputs("To draw them together: headroom plot ", stderr);
        text_print_for_shell(stderr, parent);
        fputs("/nodes-*\n", stderr);
    }
    return status;
}

static bool await_end(const struct scheduler *scheduler, const json_t *job, int signals,
                      struct error *error)
{
    const char *const id = entry_text(job, "id");
    const double start = clock_seconds();
    double answered = start;
    json_t *const words = scheduler->ask(id, entry_text(job, "cluster"));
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
        error_set(error, "no longer waiting for job %s, which stays with the scheduler: %s", id,
                  answer);
        free(answer);
    }
    json_decref(words);
    return state == JOB_OVER;
}

/* PBS may spell the server after an id's number in two ways. */
static bool was_written_by(const json_t *run, const char *id)
{
    const json_t *const resumed = entry_get(run, "resumed");
    const json_t *const last =
        json_array_size(resumed) > 0 ? json_array_get(resumed, json_array_size(resumed) - 1) : run;
    const char *const writer = entry_text(last, "job_id");
    return strcspn(writer, ".") == strcspn(id, ".") && strncmp(writer, id, strcspn(id, ".")) == 0;
}

/* The verdict comes from the records, since a scheduler's own exit status can hide a failed job. */
static int verdict_of(const char *id, const char *folder)
{
    struct summary summary;
    struct error error;
    if (!summary_load(&summary, folder, &error))
        return complain(EXIT_FAILED, "job %s has ended, and %s; see %s/" JOB_LOG, id, error.text,
                        folder);
    if (!was_written_by(summary.run, id)) {
        summary_release(&summary);
        return complain(
            EXIT_FAILED,
            "job %s has ended without a result: the run in %s is another job's; see %s/" JOB_LOG,
            id, folder, folder);
    }
    table_print(stdout, summary.cases);
    const int status = !json_is_true(entry_get(summary.run, "completed"))
                           ? complain(EXIT_FAILED,
                                      "job %s ended before its run was complete; submitting again "
                                      "with the same --out resumes it",
                                      id)
                       : summary_passes(&summary) ? EXIT_FINE
                                                  : EXIT_FAILED;
    summary_release(&summary);
    return status;
}

static int follow_all(const struct submission *it)
{
    const int signals = signals_open();
    int status = EXIT_FINE;
    size_t index = 0;
    const json_t *job = NULL;
    json_array_foreach (it->jobs, index, job) {
        struct error error = {"no longer waiting; the jobs stay with the scheduler"};
        if (!await_end(it->order->scheduler, job, signals, &error))
            return complain(signals_pending() ? EXIT_SIGNAL + signals_pending() : EXIT_FAILED, "%s",
                            error.text);
        status |= verdict_of(entry_text(job, "id"), entry_text(job, "folder"));
    }
    return status;
}

int command_submit(const struct catalog *catalog, int count, char **arguments)
{
    struct order order;
    struct sweeps sweeps = {0};
    struct submission it = {.order = &order,
                            .sweeps = &sweeps,
                            .program = realpath("/proc/self/exe", NULL),
                            .words = json_array(),
                            .jobs = json_array()};
    struct error error;
    int first = 0;
    char *parent = NULL;
    int status = EXIT_USAGE;
    if (order_parse(&order, count, arguments, &first, &error) &&
        (first < count || FAIL(&error, "submit needs a suite, a file or a benchmark")) &&
        sweeps_from_arguments(catalog, arguments + first, count - first, &sweeps, &error) &&
        (parent = order.is_dry ? text_format("%s", order.out ? order.out : "results/DATE")
                               : store_name_folder(order.out, false, &error)) != NULL) {
        for (int i = first; i < count; i++)
            json_array_append_new(it.words, json_string_nocheck(arguments[i]));
        status = submit_all(&it, parent);
        status = status == EXIT_FINE && order.waits ? follow_all(&it) : status;
    } else {
        complain(status, "%s", error.text);
    }
    free(parent);
    free(it.program);
    json_decref(it.words);
    json_decref(it.jobs);
    sweeps_release(&sweeps);
    order_release(&order);
    return status;
}

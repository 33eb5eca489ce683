#include "harness/launch/launch.h"

#include "common/build.h"
#include "common/clock.h"
#include "common/files.h"
#include "common/memory.h"
#include "common/numbers.h"
#include "common/signals.h"
#include "harness/api/channel.h"
#include "harness/cases/backend.h"
#include "harness/network/platform.h"
#include "harness/network/testbed/testbed.h"

#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* When one job dies its partners complain too. This long lets the first cause arrive. */
#define SETTLE_SECONDS 0.5
#define MAX_LOG_BYTES MEBI

static bool write_orders(const struct launch *launch, json_t *cases, double start_seconds,
                         struct error *error)
{
    const struct shape *const shape = &launch->shape;
    json_t *const jobs = json_array();
    for (int job = 0; job < shape->jobs; job++)
        json_array_append_new(jobs, json_pack("{s:i, s:s}", "ranks", shape->ranks[job], "host",
                                              launcher_host_of_job(launch->launcher, shape, job)));
    json_t *const orders = json_pack("{s:b, s:o, s:b, s:i, s:f, s:O?, s:O}", "simulated",
                                     shape->backend == BACKEND_SIMGRID, "jobs", jobs, "one_world",
                                     shape->one_world, "threads", shape->threads, "start_seconds",
                                     start_seconds, "testbed", launch->testbed, "cases", cases);
    const bool written = file_write_json(launch->folder, "orders.json", orders, error);
    json_decref(orders);
    return written;
}

static bool open_backend(struct launch *launch, struct error *error)
{
    const struct benchmark_case *const first = launch->first;
    const char *const program = launch->launcher->program;
    if (launch->shape.backend == BACKEND_SIMGRID)
        return platform_write(first->benchmark, first->params, program, launch->folder, error);
    if (launch->shape.backend != BACKEND_TESTBED)
        return true;
#ifdef OPEN_MPI
    if (shape_commands(&launch->shape) == 1)
        return FAIL(error, "one MPI job across the testbed needs MPICH");
#endif
    launch->testbed = backend_testbed_plan(first->benchmark, first->params, &launch->shape, error);
    return testbed_start(&launch->holder, program, launch->folder, launch->testbed, error);
}

bool launch_start(struct launch *launch, const char *parent_folder, json_t *cases,
                  double start_seconds, struct error *error)
{
    launch->folder = folder_make_scratch(parent_folder, error);
    launch->lacks_backend = launch->folder != NULL && !open_backend(launch, &launch->lack);
    if (launch->lacks_backend)
        return true;
    bool good = launch->folder != NULL && write_orders(launch, cases, start_seconds, error);
    for (int job = 0; good && job < shape_commands(&launch->shape); job++) {
        struct command_line command =
            launcher_command(launch->launcher, &launch->shape, job, launch->folder);
        good = process_start(&launch->jobs[job].process, &command, error);
        launcher_command_release(&command);
    }
    return good;
}

static void note_output(struct launch *launch, struct launch_job *job, const char *line)
{
    const char *const text = line + strspn(line, " \t=-*");
    if (*text == '\0')
        return;
    if (launch->logged_bytes < MAX_LOG_BYTES)
        launch->logged_bytes += larger(0, dprintf(launch->log, "%s\n", line));
    const int weight = strstr(text, "signal ") ? 3 : strcasestr(text, "error") ? 2 : 1;
    if (weight > job->clue_weight) {
        job->clue_weight = weight;
        error_set(&job->clue, ": %.300s", text);
    }
}

static const char *launcher_name(const struct launch *launch)
{
    return json_string_value(json_array_get(launch->launcher->words, 0));
}

static void explain_world(const struct launch *launch, int expected, int64_t seen,
                          struct error *error)
{
    json_t *const library = build_mpi_library();
    error_set(
        error,
        "expected one MPI world of %d ranks, but %s started worlds of %lld. It probably belongs to "
        "another MPI than this build (%s): set MPIEXEC to that library's own launcher, or "
        "rebuild with the MPICC that goes with this one. srun needs --mpi=pmi2; where "
        "Ubuntu's MPICH does this under its own mpiexec, use Open MPI",
        expected, launcher_name(launch), (long long)seen, json_string_value(library));
    json_decref(library);
}

static enum news take_lines(struct launch *launch, struct launch_job *job, json_t **message,
                            struct error *error)
{
    const int expected = shape_ranks_of_command(&launch->shape, (int)(job - launch->jobs));
    for (const char *line = process_line(&job->process); line; line = process_line(&job->process)) {
        *message = channel_parse(line);
        const char *const reason = entry_text(*message, "reason");
        enum news news = NEWS_NONE;
        if (*message == NULL) {
            note_output(launch, job, line);
        } else if (entry_is(*message, "event", "abort")) {
            if (job->abort_reason.text[0] == '\0')
                error_set(&job->abort_reason, "%s", reason != NULL ? reason : "no reason");
        } else if (!entry_is(*message, "event", "hello")) {
            return NEWS_MESSAGE;
        } else if (entry_integer(*message, "ranks") == expected) {
            job->greeted = true;
        } else {
            explain_world(launch, expected, entry_integer(*message, "ranks"), error);
            news = NEWS_UNUSABLE;
        }
        json_decref(*message);
        if (news != NEWS_NONE)
            return news;
    }
    return NEWS_NONE;
}

static const char *job_name(const struct launch *launch, int job)
{
    return shape_commands(&launch->shape) > 1 ? launch->first->benchmark->jobs[job] : "MPI";
}

/* A job that died without a word is the cause; those that gave a reason may only have noticed. */
static enum news explain_trouble(const struct launch *launch, struct error *error)
{
    for (int i = 0; i < shape_commands(&launch->shape); i++) {
        const struct launch_job *const job = &launch->jobs[i];
        if (job->process.subreaper > 0 || job->abort_reason.text[0] != '\0')
            continue;
        const bool missing = !job->greeted && job->process.status == EXIT_NOT_FOUND;
        error_set(error, "the %s job %s with status %d%s%s", job_name(launch, i),
                  job->greeted ? "ended early" : "did not start: its launcher ended",
                  job->process.status, job->clue.text,
                  missing ? " (install MPI's launcher, or name it in MPIEXEC)" : "");
        return missing ? NEWS_UNUSABLE : NEWS_BROKEN;
    }
    for (int i = shape_commands(&launch->shape) - 1; i >= 0; i--) {
        if (launch->jobs[i].abort_reason.text[0] != '\0')
            error_set(error, "the %s job gave up: %s", job_name(launch, i),
                      launch->jobs[i].abort_reason.text);
    }
    return NEWS_BROKEN;
}

static void await_output(struct launch *launch, double until)
{
    struct pollfd watched[MAX_JOBS + 1] = {{launch->signals, POLLIN, 0}};
    for (int job = 0; job < shape_commands(&launch->shape); job++)
        watched[job + 1] = (struct pollfd){launch->jobs[job].process.output, POLLIN, 0};
    poll(watched, (nfds_t)shape_commands(&launch->shape) + 1, milliseconds_until(until, 1000));
    for (int job = 0; job < shape_commands(&launch->shape); job++)
        process_read(&launch->jobs[job].process);
}

static int running_jobs(const struct launch *launch)
{
    int count = 0;
    for (int job = 0; job < shape_commands(&launch->shape); job++)
        count += launch->jobs[job].process.subreaper > 0;
    return count;
}

enum news launch_next(struct launch *launch, double until, json_t **message, struct error *error)
{
    *error = launch->lack;
    if (launch->lacks_backend)
        return NEWS_LACKING;
    for (;;) {
        bool trouble = false;
        for (struct launch_job *job = launch->jobs;
             job < launch->jobs + shape_commands(&launch->shape); job++) {
            const enum news news = take_lines(launch, job, message, error);
            if (news != NEWS_NONE)
                return news;
            /* A partner that is done may leave before the first job's last record arrives. */
            const bool done = job != launch->jobs && job->greeted && job->process.status == 0;
            trouble |= (job->process.subreaper == 0 && !done) || job->abort_reason.text[0] != '\0';
        }
        const double now = clock_seconds();
        if (trouble && launch->trouble_since == 0)
            launch->trouble_since = now;
        const double settled = launch->trouble_since + SETTLE_SECONDS;
        if (trouble && (running_jobs(launch) == 0 || now >= settled))
            return explain_trouble(launch, error);
        if (signals_pending() != 0 || (!trouble && now >= until))
            return NEWS_NONE;
        await_output(launch, trouble ? settled : until);
    }
}

void launch_explain_delay(const struct launch *launch, double seconds, struct error *error)
{
    error_set(error, "its jobs had not met by the deadline of %g s", seconds);
    for (int job = shape_commands(&launch->shape) - 1; job >= 0; job--) {
        if (!launch->jobs[job].greeted)
            error_set(error, "the %s job had not started by the deadline of %g s%s",
                      job_name(launch, job), seconds, launch->jobs[job].clue.text);
    }
}

void launch_finish(struct launch *launch, double grace_seconds)
{
    const double until = clock_seconds() + grace_seconds;
    while (running_jobs(launch) > 0 && clock_seconds() < until && signals_pending() == 0)
        await_output(launch, until);
    for (int job = 0; job < shape_commands(&launch->shape); job++)
        process_interrupt(&launch->jobs[job].process);
    for (int job = 0; job < shape_commands(&launch->shape); job++)
        process_release(&launch->jobs[job].process);
    process_release(&launch->holder);
    json_decref(launch->testbed);
    if (launch->folder != NULL)
        folder_remove_scratch(launch->folder);
    free(launch->folder);
}

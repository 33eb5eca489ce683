#include "harness/launch/launch.h"

#include "common/build.h"
#include "common/clock.h"
#include "common/files.h"
#include "common/json_file.h"
#include "common/numbers.h"
#include "common/signals.h"
#include "harness/network/platform.h"
#include "harness/network/testbed/testbed.h"
#include "harness/user/profiling.h"
#include "harness/user/wrapper_orders.h"

#include <math.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>

/* When one job dies its partners complain too. Waiting this long lets the first cause arrive. */
#define SETTLE_SECONDS 0.5
/* The records are in hand before MPI_Finalize, which some libraries never leave. */
#define FINALIZE_SECONDS 2

/* How much a line of output says about a failure. */
enum { CLUE_ANY = 1, CLUE_ERROR, CLUE_SIGNAL, CLUE_UNREACHABLE };

double launch_size_seconds(const struct shape *shape)
{
    return shape->backend == BACKEND_NATIVE ? floor(sqrt(shape_members(shape)) / 2) : 0;
}

static bool profiles_kernel(const struct launch *launch)
{
    return launch->first != NULL && !case_is_program(launch->first) &&
           (launch->records || profile_is_wanted(&launch->first->spec.params)) &&
           (launch->turn.notes == NULL || launch->turn.wants_profile);
}

static bool preloads_workers(const struct launch *launch)
{
    return profiles_kernel(launch) || (launch->first != NULL && launch->program == NULL &&
                                       profile_library_is_needed(&launch->first->spec.params));
}

static bool keeps_samples_short(void)
{
    const char *const setting = getenv("HEADROOM_SHORT_SAMPLES");
    return setting != NULL && strcmp(setting, "1") == 0;
}

static bool write_orders(struct launch *launch, struct ordered_cases cases, struct error *error)
{
    if (launch->program != NULL)
        return wrapper_orders_write(launch->folder, launch->program, error);
    const struct shape *const shape = &launch->shape;
    struct orders orders = {.one_world = shape->one_world,
                            .threads = shape->threads,
                            .nodes = shape->backend == BACKEND_NATIVE ? shape->nodes : 1,
                            .bind = shape->bind,
                            .near = shape->near,
                            .finalize_seconds = FINALIZE_SECONDS + launch_size_seconds(shape),
                            .baton = launch->turn.baton,
                            .skips_probes = launch->turn.skips_probes && launch->first != NULL &&
                                            !case_is_program(launch->first),
                            .profiles_kernel = profiles_kernel(launch),
                            .keeps_samples_short = keeps_samples_short(),
                            .cases = cases};
    for (int job = 0; job < shape->jobs; job++)
        APPEND(&launch->arena, &orders.jobs,
               (struct ordered_job){shape->ranks[job],
                                    launcher_host_of_job(launch->launcher, shape, job)});
    return json_file_write(launch->folder, ORDERS_FILE, &ORDERS_CODEC, &orders, error);
}

static bool open_backend(struct launch *launch, struct error *error)
{
    const struct planned_case *const first = launch->first;
    const char *const program = launch->launcher->program;
    if (launch->shape.backend == BACKEND_SIMGRID && !launch->records)
        return platform_write(first->benchmark, &first->spec.params, launch->shape.ranks[0],
                              launch->folder, error);
    if (launch->shape.backend != BACKEND_TESTBED)
        return true;
    const bool one_world = shape_commands(&launch->shape) == 1;
#ifdef OPEN_MPI
    if (one_world)
        return FAIL(error, "one MPI job across the testbed needs MPICH");
#endif
    launch->testbed = plan_testbed(&launch->arena, &first->spec.params, &first->plan, error);
    if (launch->testbed == NULL)
        return false;
    launch->testbed->one_world = one_world;
    return testbed_start(&launch->holder, program, launch->folder, launch->testbed, error);
}

static bool start_job(struct launch *launch, int job, double start_seconds, struct error *error)
{
    const struct job_start start = {.launcher = launch->launcher,
                                    .shape = &launch->shape,
                                    .variables = launch->first != NULL
                                                     ? launch->first->spec.params.env
                                                     : (struct named_texts){0},
                                    .job = job,
                                    .folder = launch->folder,
                                    .records = launch->records,
                                    .wraps_program = launch->program != NULL,
                                    .profiles_kernel = preloads_workers(launch),
                                    .start_seconds = start_seconds};
    struct launch_job *const it = &launch->jobs[job];
    struct command_line command;
    it->channel = (struct report_channel){.folder = launch->folder, .command = job};
    launch->is_unsupported =
        !launcher_command(&launch->arena, &start, &command, &launch->why_unsupported);
    return launch->is_unsupported ||
           (launcher_write_hosts(&launch->arena, &start, error) &&
            channel_create(&it->channel, error) && process_start(&it->process, &command, error));
}

bool launch_start(struct launch *launch, const char *parent_folder, struct ordered_cases cases,
                  double start_seconds, struct error *error)
{
    launch->folder = arena_adopt(&launch->arena, folder_make_scratch(parent_folder, error));
    bool good = launch->folder != NULL && write_orders(launch, cases, error);
    launch->is_unsupported = good && !open_backend(launch, &launch->why_unsupported);
    for (int job = 0; good && !launch->is_unsupported && job < shape_commands(&launch->shape);
         job++)
        good = start_job(launch, job, start_seconds, error);
    return good;
}

/* After one of these from ssh or the resolver, some launchers wait for ever. */
static bool says_unreachable(const char *line)
{
    static const char *const PHRASES[] = {
        "Could not resolve hostname", "unable to get host address", "Host key verification failed",
        "Permission denied (", "ssh: connect to host"};
    bool found = false;
    for (size_t i = 0; i < COUNT_OF(PHRASES); i++)
        found |= strstr(line, PHRASES[i]) != NULL;
    return found;
}

static void note_output(struct launch *launch, struct launch_job *job, const char *line)
{
    const char *const text = line + strspn(line, " \t=-*");
    const bool is_empty =
        text[strspn(text, "0123456789: ")] == '\0'; /* but for a launcher's label */
    if (!is_empty || launch->program != NULL)
        log_part_print(&launch->part, line);
    if (is_empty)
        return;
    const int weight = !job->has_started && says_unreachable(text) ? CLUE_UNREACHABLE
                       : strstr(text, "signal ")                   ? CLUE_SIGNAL
                       : strcasestr(text, "error")                 ? CLUE_ERROR
                                                                   : CLUE_ANY;
    if (weight > job->clue_weight) {
        job->clue_weight = weight;
        error_set(&job->clue, ": %.300s", text);
    }
}

static void explain_world(struct launch *launch, int expected, int seen, struct error *error)
{
    error_set(
        error,
        "expected one MPI world of %d ranks, but %s started worlds of %d. It probably belongs to "
        "another MPI than this build (%s): set MPIEXEC to that library's own launcher, or "
        "rebuild with the MPICC that goes with this one. srun needs --mpi=pmi2; where "
        "Ubuntu's MPICH does this under its own mpiexec, use Open MPI",
        expected, launch->launcher->words.items[0], seen, build_mpi_library(&launch->arena));
}

static enum launch_event take_reports(struct arena *arena, struct launch *launch,
                                      struct launch_job *job, struct report **report,
                                      struct error *error)
{
    const int expected = shape_ranks_of_command(&launch->shape, (int)(job - launch->jobs));
    while (channel_receive(&job->channel, arena, report, error)) {
        if (*report == NULL)
            return LAUNCH_WAITING;
        if ((*report)->placed != NULL || (*report)->record != NULL)
            return LAUNCH_MESSAGE;
        if ((*report)->started_ranks != expected) {
            explain_world(launch, expected, (*report)->started_ranks, error);
            return LAUNCH_UNUSABLE;
        }
        job->has_started = true;
    }
    return LAUNCH_BROKEN;
}

static const char *job_name(const struct launch *launch, int job)
{
    return shape_commands(&launch->shape) > 1 ? launch->first->plan.jobs[job].name : "MPI";
}

static bool is_unreachable(const struct launch_job *job)
{
    return !job->has_started && job->clue_weight == CLUE_UNREACHABLE;
}

/* A job that died without a word is the cause. Those that gave a reason may only have noticed. */
static enum launch_event explain_trouble(const struct launch *launch, struct error *error)
{
    for (int i = 0; i < shape_commands(&launch->shape); i++) {
        const struct launch_job *const job = &launch->jobs[i];
        if (is_unreachable(job)) {
            error_set(error, "the %s job did not start: its launcher cannot reach a host%s",
                      job_name(launch, i), job->clue.text);
            return LAUNCH_UNUSABLE;
        }
        if (job->process.subreaper > 0 || job->has_given_up)
            continue;
        const bool missing = !job->has_started && job->process.status == EXIT_NOT_FOUND;
        error_set(error, "the %s job %s with status %d%s%s", job_name(launch, i),
                  job->has_started ? "ended early" : "did not start: its launcher ended",
                  job->process.status, job->clue.text,
                  missing ? " (install MPI's launcher, or name it in MPIEXEC)" : "");
        return missing ? LAUNCH_UNUSABLE : LAUNCH_BROKEN;
    }
    for (int i = shape_commands(&launch->shape) - 1; i >= 0; i--) {
        if (launch->jobs[i].has_given_up)
            error_set(error, "the %s job gave up: %s", job_name(launch, i),
                      launch->jobs[i].reason_given.text);
    }
    return LAUNCH_BROKEN;
}

static void await_output(struct launch *launch, double until)
{
    const int commands = shape_commands(&launch->shape);
    struct pollfd watched[MAX_JOBS + 1] = {{launch->signals, POLLIN, 0}};
    for (int job = 0; job < commands; job++)
        watched[job + 1] = (struct pollfd){launch->jobs[job].process.output, POLLIN, 0};
    poll(watched, (nfds_t)commands + 1, milliseconds_until(until, 1000));
    for (struct launch_job *job = launch->jobs; job < launch->jobs + commands; job++) {
        process_read(&job->process);
        for (const char *line = process_line(&job->process); line != NULL;
             line = process_line(&job->process))
            note_output(launch, job, line);
    }
}

static int running_jobs(const struct launch *launch)
{
    int count = 0;
    for (int job = 0; job < shape_commands(&launch->shape); job++)
        count += launch->jobs[job].process.subreaper > 0;
    return count;
}

static bool is_in_trouble(const struct launch *launch, struct launch_job *job)
{
    job->has_given_up = job->has_given_up || channel_aborted(&job->channel, &job->reason_given);
    /* A partner that is done may leave before the first job's last record arrives. */
    const bool is_done = job != launch->jobs && job->has_started && job->process.status == 0;
    return (job->process.subreaper == 0 && !is_done) || job->has_given_up || is_unreachable(job);
}

enum launch_event launch_next(struct arena *arena, struct launch *launch, double until,
                              struct report **report, struct error *error)
{
    *error = launch->why_unsupported;
    if (launch->is_unsupported)
        return LAUNCH_UNSUPPORTED;
    for (;;) {
        bool trouble = false;
        for (struct launch_job *job = launch->jobs;
             job < launch->jobs + shape_commands(&launch->shape); job++) {
            const enum launch_event event = take_reports(arena, launch, job, report, error);
            if (event != LAUNCH_WAITING)
                return event;
            trouble |= is_in_trouble(launch, job);
        }
        const double now = clock_seconds();
        if (trouble && launch->trouble_since == 0)
            launch->trouble_since = now;
        const double settled = launch->trouble_since + SETTLE_SECONDS;
        if (trouble && (running_jobs(launch) == 0 || now >= settled))
            return explain_trouble(launch, error);
        if (signals_pending() != 0 || (!trouble && now >= until))
            return LAUNCH_WAITING;
        await_output(launch, trouble ? settled : until);
    }
}

void launch_explain_delay(const struct launch *launch, double seconds, struct error *error)
{
    error_set(error, "its jobs had not met by the deadline of %g s", seconds);
    for (int job = shape_commands(&launch->shape) - 1; job >= 0; job--) {
        if (!launch->jobs[job].has_started)
            error_set(error, "the %s job had not started by the deadline of %g s%s",
                      job_name(launch, job), seconds, launch->jobs[job].clue.text);
    }
}

const struct record *launch_await_record(struct arena *arena, struct launch *launch, double seconds,
                                         struct placed **placed, enum status *status,
                                         struct error *error)
{
    const double until = clock_seconds() + seconds;
    struct report *report = NULL;
    enum launch_event event;
    while ((event = launch_next(arena, launch, until, &report, error)) == LAUNCH_MESSAGE) {
        if (report->record != NULL)
            return report->record;
        *placed = report->placed;
    }
    if (event == LAUNCH_WAITING && *placed != NULL && launch->jobs[0].has_started)
        error_set(error, "it had not finished by its deadline of %g s", seconds);
    else if (event == LAUNCH_WAITING)
        launch_explain_delay(launch, seconds, error);
    *status = event == LAUNCH_UNSUPPORTED ? STATUS_SKIPPED : STATUS_FAILED;
    return NULL;
}

void launch_finish(struct launch *launch, bool is_done)
{
    const double until = clock_seconds() + FINALIZE_SECONDS + launch_size_seconds(&launch->shape);
    while (is_done && running_jobs(launch) > 0 && clock_seconds() < until && signals_pending() == 0)
        await_output(launch, until);
    for (int job = 0; job < shape_commands(&launch->shape); job++)
        process_interrupt(&launch->jobs[job].process);
    for (int job = 0; job < shape_commands(&launch->shape); job++)
        process_release(&launch->jobs[job].process);
    process_release(&launch->holder);
    if (launch->folder != NULL)
        folder_remove_scratch(launch->folder);
    arena_release(&launch->arena);
}

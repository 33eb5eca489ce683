#include "harness/user/program_launch.h"

#include "common/clock.h"
#include "common/expression.h"
#include "common/files.h"
#include "common/signals.h"
#include "harness/user/program_case.h"
#include "harness/user/program_record.h"

#include <stdlib.h>
#include <unistd.h>

/* The workers only probe the peak, so they get a small part of the case's budget. */
#define PROBE_BUDGET_SHARE 0.125
#define MIN_PROBE_DEADLINE_SECONDS 120

struct steps {
    struct arena *arena;
    const struct launch *blank;
    const struct params *params;
    const char *run_folder;
    struct placed *placed;
    enum status status; /* of the case, if a step fails */
    bool must_stop;     /* the whole run */
    struct error *error;
};

static const struct record *await_record(struct steps *it, struct launch *launch, double seconds)
{
    const double until = clock_seconds() + seconds;
    struct report *report = NULL;
    enum launch_event event;
    while ((event = launch_next(it->arena, launch, until, &report, it->error)) == LAUNCH_MESSAGE) {
        if (report->record != NULL)
            return report->record;
        it->placed = report->placed;
    }
    if (event == LAUNCH_WAITING)
        launch_explain_delay(launch, seconds, it->error);
    it->status = event == LAUNCH_UNSUPPORTED ? STATUS_SKIPPED : STATUS_FAILED;
    return NULL;
}

/* The workers' record, whose peak and probes count; or NULL. */
static const struct record *probe(struct steps *it)
{
    struct launch launch = *it->blank;
    const double seconds = MIN_PROBE_DEADLINE_SECONDS + launch_size_seconds(&launch.shape);
    struct ordered_case ordered = {.spec = launch.first->spec};
    ordered.spec.params.budget *= PROBE_BUDGET_SHARE;
    ordered.spec.params.deadline = seconds;
    ordered.spec.params.counters = "none";
    it->must_stop = !launch_start(&launch, it->run_folder,
                                  (struct ordered_cases){.items = &ordered, .count = 1},
                                  seconds + 2, it->error);
    const struct record *const record = it->must_stop ? NULL : await_record(it, &launch, seconds);
    launch_finish(&launch, record != NULL);
    if (record == NULL || record->status == STATUS_OK)
        return record;
    it->status = record->status;
    error_set(it->error, "%s", record->reason);
    return NULL;
}

static const char *fill_in(const struct steps *it, const char *text, enum fill_mode mode)
{
    return expression_fill_in(it->arena, text, source_variables(it->arena, it->params), mode,
                              it->error);
}

static bool fill_in_each(const struct steps *it, struct texts texts, enum fill_mode mode,
                         struct texts *filled)
{
    FOR_EACH_POINTER (const char, text, texts) {
        APPEND(it->arena, filled, fill_in(it, text, mode));
        if (filled->items[filled->count - 1] == NULL)
            return false;
    }
    return true;
}

/* Each rank gets its worker's processors, and the first rank of each host counts the host's events.
 */
static void add_ranks(const struct steps *it, struct wrapper_orders *orders)
{
    const bool is_replayed = getenv("HWLOC_SYNTHETIC") != NULL || getenv("HWLOC_XMLFILE") != NULL;
    struct text_index hosts = {0};
    FOR_EACH (const struct rank_binding, rank, it->placed->ranks) {
        APPEND(it->arena, &orders->ranks,
               (struct wrapped_rank){.cpus = is_replayed ? "" : rank->cpus,
                                     .counts_host = index_find(&hosts, rank->host) < 0});
        index_add(it->arena, &hosts, rank->host);
    }
    const int threads = it->blank->shape.threads;
    named_text_set(it->arena, &orders->environment, "OMP_NUM_THREADS",
                   arena_format(it->arena, "%d", threads));
    if (threads > 1 && it->params->bind != BIND_LAUNCHER) {
        named_text_set(it->arena, &orders->environment, "OMP_PLACES", "threads");
        named_text_set(it->arena, &orders->environment, "OMP_PROC_BIND", "close");
    }
}

static bool write_input(const struct steps *it, const char *folder)
{
    const struct program *const program = it->params->source->program;
    struct texts lines = {0};
    struct draft draft;
    if (!fill_in_each(it, program->input, FILL_TEXT, &lines) ||
        !draft_open(&draft, folder, program->input_file, it->error))
        return false;
    FOR_EACH_POINTER (const char, line, lines)
        fprintf(draft.out, "%s\n", line);
    return draft_commit(&draft, it->error);
}

static bool make_orders(const struct steps *it, const char *folder, struct wrapper_orders *orders)
{
    const struct params *const params = it->params;
    const struct program *const program = params->source->program;
    const char *const number = program->rate != NULL ? program->rate : program->seconds;
    *orders =
        (struct wrapper_orders){.working_folder = folder != NULL ? folder : ".",
                                .counters = params->counters,
                                .normal_pages = params->pages == PAGES_NORMAL,
                                .deadline = params->deadline,
                                .number = number != NULL ? fill_in(it, number, FILL_PATTERN) : NULL,
                                .match = program->match,
                                .result_file = program->result_file};
    add_ranks(it, orders);
    return program_case_command(it->arena, params, &orders->command, it->error) &&
           (number == NULL || orders->number != NULL) &&
           fill_in_each(it, program->check, FILL_PATTERN, &orders->checks) &&
           program_case_is_unchanged(params, orders->command, it->error) &&
           (program->input_file == NULL || write_input(it, folder));
}

static bool await_program(const struct steps *it, struct launch *launch)
{
    const double seconds = it->params->deadline;
    const struct launch_job *const job = &launch->jobs[0];
    const enum launch_event event = launch_next(
        it->arena, launch, clock_seconds() + seconds + launch_size_seconds(&launch->shape),
        &(struct report *){NULL}, it->error);
    if (event == LAUNCH_WAITING)
        return FAIL(it->error,
                    "the program had not finished by its deadline of %g s: it hangs, or it needs a "
                    "longer deadline=",
                    seconds);
    if (job->has_given_up)
        return FAIL(it->error, "%s", job->reason_given.text);
    if (event != LAUNCH_BROKEN || job->process.subreaper > 0)
        return false;
    return job->process.status == 0 ||
           FAIL(it->error, "the program's launcher exited with status %d%s", job->process.status,
                job->clue.text);
}

static bool run_program(struct steps *it, struct program_totals *totals)
{
    const bool is_temporary = it->params->source->program->working_folder == FOLDER_TEMPORARY;
    const char *const folder = arena_adopt(
        it->arena, is_temporary ? folder_make_scratch(it->run_folder, it->error) : getcwd(NULL, 0));
    if (is_temporary && folder == NULL)
        return false;
    struct wrapper_orders orders;
    struct launch launch = *it->blank;
    launch.program = &orders;
    bool good = make_orders(it, folder, &orders);
    it->must_stop =
        good && !launch_start(&launch, it->run_folder, (struct ordered_cases){0}, 0, it->error);
    good = good && !it->must_stop && await_program(it, &launch) &&
           program_totals_read(it->arena, launch.folder, it->params, &orders, totals, it->error);
    launch_finish(&launch, false);
    if (is_temporary)
        folder_remove_scratch(folder);
    return good;
}

struct record *program_launch(struct arena *arena, const struct launch *blank,
                              const char *run_folder, struct placed **placed, struct error *error)
{
    struct steps it = {.arena = arena,
                       .blank = blank,
                       .params = &blank->first->spec.params,
                       .run_folder = run_folder,
                       .status = STATUS_FAILED,
                       .error = error};
    struct program_totals totals = {0};
    const struct record *const before = probe(&it);
    const struct record *after = NULL;
    if (before != NULL && it.placed != NULL && signals_pending() == 0 && run_program(&it, &totals))
        after = before->peak != NULL ? probe(&it) : before;
    *placed = it.placed;
    if (after != NULL) {
        struct record *const record = program_record(arena, it.params, &totals, before, after);
        record->slowest_host = it.placed->ranks.items[totals.slowest_rank].host;
        return record;
    }
    if (it.must_stop || signals_pending() != 0)
        return NULL;
    return NEW(arena, struct record, .status = it.status, .reason = arena_text(arena, error->text));
}

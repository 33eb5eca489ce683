#include "harness/user/program_launch.h"

#include "common/clock.h"
#include "common/files.h"
#include "common/memory.h"
#include "common/signals.h"
#include "harness/user/program_case.h"
#include "harness/user/program_record.h"
#include "harness/user/source.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* The workers' own samples are not kept, so they get a small part of the case's budget. */
#define PROBE_BUDGET_SHARE 0.125
#define MIN_PROBE_DEADLINE_SECONDS 120

struct steps {
    const struct launch *blank;
    const json_t *params, *source;
    const char *run_folder;
    json_t *placed;
    const char *status; /* of the case, if a step fails; NULL if the run must stop */
    struct error *error;
};

static json_t *await_record(struct steps *it, struct launch *launch, double seconds)
{
    const double until = clock_seconds() + seconds;
    json_t *message = NULL;
    enum launch_event event;
    while ((event = launch_next(launch, until, &message, it->error)) == LAUNCH_MESSAGE) {
        if (entry_is(message, "event", "record"))
            return message;
        json_decref(it->placed);
        it->placed = message;
    }
    if (event == LAUNCH_WAITING)
        launch_explain_delay(launch, seconds, it->error);
    it->status = event == LAUNCH_UNSUPPORTED ? "skipped" : "failed";
    return NULL;
}

/* The workers' record, whose peak and probes count; or NULL. */
static json_t *probe(struct steps *it)
{
    struct launch launch = *it->blank;
    json_t *const item = case_json(launch.first);
    json_t *const params = json_copy((json_t *)it->params);
    const double seconds = MIN_PROBE_DEADLINE_SECONDS + launch_size_seconds(&launch.shape);
    json_object_update_new(params, json_pack("{s:f, s:f, s:s}", "budget",
                                             PROBE_BUDGET_SHARE * param_number(params, "budget"),
                                             "deadline", seconds, "counters", "none"));
    json_object_set_new(item, "params", params);
    json_t *const cases = json_pack("[o]", item);
    json_t *record = NULL;
    if (launch_start(&launch, it->run_folder, cases, seconds + 2, it->error))
        record = await_record(it, &launch, seconds);
    else
        it->status = NULL;
    launch_finish(&launch, record != NULL);
    json_decref(cases);
    if (record == NULL || entry_is_ok(record))
        return record;
    it->status = entry_is(record, "status", "skipped") ? "skipped" : "failed";
    error_set(it->error, "%s", entry_text(record, "reason"));
    json_decref(record);
    return NULL;
}

static bool append_filled(json_t *texts, const json_t *text, const struct steps *it,
                          enum fill_mode mode)
{
    char *const filled = source_fill_in(json_string_value(text), it->params, mode, it->error);
    const bool good = filled != NULL && json_array_append_new(texts, text_json(filled)) == 0;
    free(filled);
    return good;
}

static bool add_patterns(const struct steps *it, json_t *orders)
{
    const json_t *const checks = entry_get(it->source, "check");
    const json_t *const number =
        entry_get(it->source, entry_is_set(it->source, "rate") ? "rate" : "seconds");
    json_t *const numbers = json_array();
    bool good = number == NULL || append_filled(numbers, number, it, FILL_PATTERN);
    json_object_set(orders, "number", json_array_get(numbers, 0));
    json_decref(numbers);
    for (size_t i = 0; good && i < json_array_size(checks); i++)
        good =
            append_filled(entry_get(orders, "check"), json_array_get(checks, i), it, FILL_PATTERN);
    return good;
}

/* Each rank gets its worker's processors, and the first rank of each host counts the host's events.
 */
static void add_ranks(const struct steps *it, json_t *orders)
{
    const bool is_replayed = getenv("HWLOC_SYNTHETIC") != NULL || getenv("HWLOC_XMLFILE") != NULL;
    json_t *const hosts = json_object();
    size_t index = 0;
    const json_t *rank = NULL;
    json_array_foreach (entry_get(it->placed, "ranks"), index, rank) {
        json_array_append_new(entry_get(orders, "cpus"),
                              json_string(is_replayed ? "" : entry_text(rank, "cpus")));
        json_array_append_new(
            entry_get(orders, "counts_host"),
            json_boolean(json_object_get(hosts, entry_text(rank, "host")) == NULL));
        json_object_set_new(hosts, entry_text(rank, "host"), json_true());
    }
    json_decref(hosts);
    json_t *const environment = entry_get(orders, "environment");
    json_object_set_new(environment, "OMP_NUM_THREADS",
                        json_sprintf("%d", it->blank->shape.threads));
    if (it->blank->shape.threads > 1 && !param_is(it->params, "bind", "launcher"))
        json_object_update_new(environment, json_pack("{s:s, s:s}", "OMP_PLACES", "threads",
                                                      "OMP_PROC_BIND", "close"));
}

static bool write_input(const struct steps *it, const char *folder)
{
    const json_t *const lines = entry_get(it->source, "input");
    json_t *const filled = json_array();
    bool good = true;
    for (size_t i = 0; good && i < json_array_size(lines); i++)
        good = append_filled(filled, json_array_get(lines, i), it, FILL_TEXT);
    struct draft draft;
    good = good && draft_open(&draft, folder, entry_text(it->source, "input_file"), it->error);
    for (size_t i = 0; good && i < json_array_size(filled); i++)
        fprintf(draft.out, "%s\n", json_string_value(json_array_get(filled, i)));
    json_decref(filled);
    return good && draft_commit(&draft, it->error);
}

/* What the wrappers need to know (see harness/user/wrapper.h), or NULL. */
static json_t *orders_for(const struct steps *it, const char *temporary_folder)
{
    char *const here = getcwd(NULL, 0);
    json_t *const orders = json_pack(
        "{s:o?, s:[], s:[], s:[], s:{}, s:o, s:O, s:O, s:O, s:O*, s:O*}", "command",
        program_case_command(it->params, it->error), "check", "cpus", "counts_host", "environment",
        "working_folder",
        text_json(temporary_folder ? temporary_folder
                  : here           ? here
                                   : "."),
        "counters", entry_get(it->params, "counters"), "pages", entry_get(it->params, "pages"),
        "deadline", entry_get(it->params, "deadline"), "match", entry_get(it->source, "match"),
        "result_file", entry_get(it->source, "result_file"));
    free(here);
    add_ranks(it, orders);
    if (entry_is_set(orders, "command") && add_patterns(it, orders) &&
        program_case_is_unchanged(it->params, entry_get(orders, "command"), it->error) &&
        (!entry_is_set(it->source, "input_file") || write_input(it, temporary_folder)))
        return orders;
    json_decref(orders);
    return NULL;
}

static bool await_program(struct steps *it, struct launch *launch)
{
    const double seconds = param_number(it->params, "deadline");
    const struct launch_job *const job = &launch->jobs[0];
    json_t *message = NULL;
    const enum launch_event event =
        launch_next(launch, clock_seconds() + seconds + launch_size_seconds(&launch->shape),
                    &message, it->error);
    json_decref(message);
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

/* Runs the program, and returns its part of the record; or NULL. */
static json_t *run_program(struct steps *it)
{
    struct launch launch = *it->blank;
    const bool is_temporary = entry_is(it->source, "working_folder", "temporary");
    char *const folder = is_temporary ? folder_make_scratch(it->run_folder, it->error) : NULL;
    json_t *const no_cases = json_array();
    json_t *record = NULL;
    launch.program = is_temporary && folder == NULL ? NULL : orders_for(it, folder);
    if (launch.program != NULL && !launch_start(&launch, it->run_folder, no_cases, 0, it->error))
        it->status = NULL;
    else if (launch.program != NULL && await_program(it, &launch))
        record = program_record_gather(launch.folder, it->params, launch.program, it->error);
    launch_finish(&launch, false);
    if (folder != NULL)
        folder_remove_scratch(folder);
    json_decref(launch.program);
    json_decref(no_cases);
    free(folder);
    return record;
}

json_t *program_launch(const struct launch *blank, const char *run_folder, json_t **placed,
                       struct error *error)
{
    struct steps it = {.blank = blank,
                       .params = blank->first->params,
                       .source = entry_get(blank->first->params, "source"),
                       .run_folder = run_folder,
                       .status = "failed",
                       .error = error};
    json_t *const before = probe(&it);
    json_t *const program = before != NULL && signals_pending() == 0 ? run_program(&it) : NULL;
    json_t *const after = program == NULL                ? NULL
                          : entry_is_set(before, "peak") ? probe(&it)
                                                         : json_incref(before);
    json_t *record = NULL;
    if (after != NULL)
        record =
            program_record_join(before, program, after,
                                json_array_get(entry_get(it.placed, "ranks"),
                                               (size_t)entry_integer(program, "slowest_rank")));
    else if (it.status != NULL && signals_pending() == 0)
        record = json_pack("{s:s, s:o}", "status", it.status, "reason", text_json(error->text));
    *placed = it.placed;
    json_decref(before);
    json_decref(program);
    json_decref(after);
    return record;
}

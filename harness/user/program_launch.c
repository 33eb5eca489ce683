#include "harness/user/program_launch.h"

#include "common/clock.h"
#include "common/files.h"
#include "common/json_file.h"
#include "common/numbers.h"
#include "common/signals.h"
#include "harness/user/kept_files.h"
#include "harness/user/leftovers.h"
#include "harness/user/profiling.h"
#include "harness/user/program_case.h"
#include "harness/user/program_orders.h"
#include "harness/user/program_record.h"
#include "harness/user/testbed_program.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/statvfs.h>
#include <unistd.h>

/* The workers only probe the peak, so they get a small part of the case's budget. */
#define PROBE_BUDGET_SHARE 0.125
#define MIN_PROBE_DEADLINE_SECONDS 120
#define SAME_DATA_SHARE 0.9
#define MIN_FREE_BYTES (64 * KIBI)

struct steps {
    struct arena *arena;
    const struct launch *blank;
    const struct params *params;
    const char *run_folder;
    struct placed *placed;
    struct params
        probed; /* with the values that the program is expected to print, or has printed */
    struct idle_process idle;
    bool profiles;
    struct details emulated; /* on a testbed */
    int ranks_per_core;
    struct keeping keeping;
    enum status status; /* of the case, if a step fails */
    bool must_stop;     /* the whole run */
    struct error *error;
};

/* After a failure: if the disk is full, no case is to blame, and the run stops to be resumed. */
static void stop_if_full(struct steps *it, const char *scratch_folder, const char *working_folder)
{
    struct draft draft;
    struct statvfs disk;
    if (it->must_stop || scratch_folder == NULL)
        return;
    it->must_stop = !draft_open(&draft, scratch_folder, "room", it->error);
    if (!it->must_stop) {
        fprintf(draft.out, "%*s", (int)MIN_FREE_BYTES, "");
        it->must_stop = !draft_commit(&draft, it->error);
    }
    if (working_folder != NULL && statvfs(working_folder, &disk) == 0 && disk.f_blocks > 0 &&
        disk.f_bavail == 0 && (disk.f_flag & ST_RDONLY) == 0)
        it->must_stop =
            !FAIL(it->error, "cannot write in %s: no space is left on the device", working_folder);
}

/* The workers' record, whose peak and probes count; or NULL. */
static const struct record *probe(struct steps *it)
{
    struct launch launch = *it->blank;
    launch.part.step = "the probes";
    const double seconds = MIN_PROBE_DEADLINE_SECONDS + launch_size_seconds(&launch.shape);
    struct ordered_case ordered = {.spec = launch.first->spec};
    ordered.spec.params = it->probed;
    ordered.spec.params.budget *= PROBE_BUDGET_SHARE;
    ordered.spec.params.deadline = seconds;
    ordered.spec.params.counters = "none";
    it->must_stop = !launch_start(&launch, it->run_folder,
                                  (struct ordered_cases){.items = &ordered, .count = 1},
                                  seconds + 2, it->error);
    const struct record *const record =
        it->must_stop
            ? NULL
            : launch_await_record(it->arena, &launch, seconds, &it->placed, &it->status, it->error);
    if (record == NULL)
        stop_if_full(it, launch.folder, NULL);
    launch_finish(&launch, record != NULL);
    if (record == NULL || record->status == STATUS_OK)
        return record;
    it->status = record->status;
    error_set(it->error, "%s", record->reason);
    return NULL;
}

#define FILLING(steps) (&(struct filling){(steps)->arena, (steps)->params, (steps)->error})

static bool write_input(struct steps *it, const char *folder)
{
    const struct program *const program = it->params->source->program;
    const char *const name = fill_in(FILLING(it), program->input_file, FILL_TEXT);
    struct texts lines = {0};
    if (name == NULL || !fill_in_each(FILLING(it), program->input, FILL_TEXT, &lines))
        return false;
    if (strchr(name, '/') != NULL)
        return FAIL(it->error, "input_file must be a name without a folder, not %s", name);
    struct draft draft;
    it->must_stop = !draft_open(&draft, folder, name, it->error);
    if (it->must_stop)
        return false;
    FOR_EACH_POINTER (const char, line, lines)
        fprintf(draft.out, "%s\n", line);
    it->must_stop = !draft_commit(&draft, it->error);
    return !it->must_stop;
}

static bool make_orders(struct steps *it, const char *folder, struct wrapper_orders *orders)
{
    const bool good = program_orders_make(FILLING(it), it->placed->ranks, folder, orders);
    orders->idle = it->idle;
    orders->profiles = it->profiles;
    orders->ranks_per_core = it->ranks_per_core;
    return good && (it->params->source->program->input_file == NULL || write_input(it, folder));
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

static bool begin_keeping(struct steps *it, const char *folder)
{
    struct texts patterns = {0};
    if (!fill_in_each(FILLING(it), it->params->source->program->keep, FILL_TEXT, &patterns))
        return false;
    FOR_EACH_POINTER (const char, pattern, patterns) {
        if (!keep_name_is_inside(pattern, it->error))
            return FAIL(it->error, "keep: %s", it->error->text);
    }
    it->keeping = (struct keeping){it->arena,
                                   it->run_folder,
                                   folder != NULL ? folder : ".",
                                   it->blank->first->spec.id,
                                   it->blank->part.launch,
                                   .patterns = patterns};
    keeping_begin(&it->keeping);
    return true;
}

/* The error of a launch that failed stays, unless the run must stop. */
static bool finish_keeping(struct steps *it)
{
    struct error error;
    if (!keeping_finish(&it->keeping, &error)) {
        *it->error = error;
        it->must_stop = true;
    }
    struct log_part part = it->blank->part;
    part.step = "keep";
    FOR_EACH_POINTER (const char, line, it->keeping.left_out)
        log_part_print(&part, line);
    return !it->must_stop;
}

static bool run_program(struct steps *it, struct program_totals *totals)
{
    const bool is_temporary = it->params->source->program->working_folder == FOLDER_TEMPORARY;
    const char *const folder = arena_adopt(
        it->arena, is_temporary ? folder_make_scratch(it->run_folder, it->error) : getcwd(NULL, 0));
    it->must_stop = is_temporary && folder == NULL;
    if (it->must_stop)
        return false;
    const struct text_index files =
        is_temporary ? (struct text_index){0} : leftovers_note(it->arena);
    struct wrapper_orders orders;
    struct launch launch = *it->blank;
    launch.program = &orders;
    launch.part.step = it->profiles ? "the program, profiled" : "the program";
    bool good = begin_keeping(it, folder) && make_orders(it, folder, &orders);
    it->must_stop |=
        good && !launch_start(&launch, it->run_folder, (struct ordered_cases){0}, 0, it->error);
    good = good && !it->must_stop && await_program(it, &launch) && signals_pending() == 0 &&
           program_totals_read(it->arena, launch.folder, it->params, &orders, it->placed->ranks,
                               totals, it->error);
    if (!good)
        stop_if_full(it, launch.folder, folder);
    if (good && launch.testbed != NULL &&
        !testbed_program_judge(it->arena, it->params, launch.testbed, totals, &it->emulated,
                               it->error)) {
        it->status = STATUS_SKIPPED;
        good = false;
    }
    launch_finish(&launch, false);
    good = finish_keeping(it) && good;
    if (good && !is_temporary)
        totals->files_written = leftovers_since(it->arena, &files, it->run_folder);
    if (is_temporary)
        folder_remove_scratch(folder);
    return good;
}

/* Sets what the probes take the program to print. Returns whether that changes its work. */
static bool expect(struct steps *it, struct settings printed)
{
    struct declared_work old;
    struct declared_work work;
    source_work(&it->probed, &old, &(struct error){0});
    it->probed = program_params_with(it->arena, it->params, printed);
    source_work(&it->probed, &work, &(struct error){0});
    return work.amount != old.amount || work.bytes != old.bytes || work.flops != old.flops ||
           work.memory != old.memory || work.messages != old.messages ||
           work.message_bytes != old.message_bytes || work.bytes_read != old.bytes_read ||
           work.bytes_updated != old.bytes_updated || work.precision != old.precision;
}

/* Without `memory`, the first probes took the data to be all that the traffic can touch. Sets what
 * the run has shown, and returns whether that is notably less. */
static bool expect_data(struct steps *it, double used_bytes)
{
    struct declared_work work;
    if (!source_work(&it->probed, &work, &(struct error){0}) || work.memory > 0)
        return false;
    it->probed.source->working_bytes = declared_working_bytes(it->params, &work, used_bytes);
    return it->probed.source->working_bytes < SAME_DATA_SHARE * declared_touched_bytes(&work);
}

/* Probes the peak once the program has run. If the first probes were of other work or of data in
 * another cache, the result replaces them. */
static const struct record *probe_again(struct steps *it, const struct program_totals *totals,
                                        const struct record **before)
{
    const bool is_other_work = expect(it, totals->printed);
    const bool is_less_data = expect_data(it, totals->data_bytes);
    struct declared_work work;
    const bool is_noted_work = (*before)->skipped_probes &&
                               source_work(&it->probed, &work, &(struct error){0}) &&
                               fabs(work.amount / (*before)->amount - 1) < 1e-9;
    if ((*before)->skipped_probes ? is_noted_work : (*before)->peak == NULL && !is_other_work)
        return *before;
    const struct record *const after = probe(it);
    const bool is_in_memory =
        after != NULL && after->peak != NULL && after->peak->limit == LIMIT_MEMORY;
    if (is_other_work || (*before)->skipped_probes || (is_less_data && !is_in_memory))
        *before = after;
    return after;
}

/* The first launch of a case under --against notes its workers' reports, and the later ones take
 * the ranks' places from there and start no workers. */
static const char *noted_file(const struct steps *it)
{
    return arena_format(it->arena, "probes-%llx.json",
                        (unsigned long long)text_hash(it->blank->first->spec.id, 0));
}

static void note_probes(const struct steps *it, const struct record *record)
{
    struct record copy = *record;
    copy.peak = NULL;
    copy.probes = (struct probes){0};
    copy.details.roofline = NULL;
    copy.skipped_probes = true;
    if (it->blank->turn.notes != NULL && !record->skipped_probes)
        json_file_write(it->blank->turn.notes, noted_file(it), &REPORT_CODEC,
                        &(struct report){.placed = it->placed, .record = &copy},
                        &(struct error){0});
}

static const struct record *probe_first(struct steps *it)
{
    struct report noted = {0};
    if (!it->blank->turn.skips_probes ||
        !json_file_read(it->blank->turn.notes, noted_file(it), &REPORT_CODEC, it->arena, &noted,
                        &(struct error){0}))
        return probe(it);
    it->placed = noted.placed;
    return noted.record;
}

struct record *program_launch(struct arena *arena, const struct launch *blank,
                              const char *run_folder, bool has_profile, struct placed **placed,
                              struct error *error)
{
    struct steps it = {.arena = arena,
                       .blank = blank,
                       .params = &blank->first->spec.params,
                       .probed = blank->first->spec.params,
                       .run_folder = run_folder,
                       .status = STATUS_FAILED,
                       .error = error};
    /* Loading the library would be a notable part of a small command that has no use for it. */
    it.profiles =
        ((!has_profile && profile_is_wanted(it.params)) || profile_library_is_needed(it.params)) &&
        (it.params->ranks > 1 || program_case_links_mpi(it.params));
    if (it.params->on == BACKEND_TESTBED && !testbed_program_can_run(arena, it.params, error))
        return NEW(arena, struct record, .status = STATUS_SKIPPED,
                   .reason = arena_text(arena, error->text));
    struct program_totals totals = {.is_one_world = has_profile};
    struct setting copies = {COPIES_VARIABLE, real_value((double)it.params->ranks)};
    if (!program_case_links_mpi(it.params))
        expect(&it, (struct settings){.items = &copies, .count = 1});
    const struct record *before = probe_first(&it);
    const struct record *after = NULL;
    if (before != NULL && it.placed != NULL && signals_pending() == 0) {
        it.idle = (struct idle_process){before->details.idle_anonymous_bytes,
                                        before->details.idle_mapped_bytes};
        it.ranks_per_core =
            profile_ranks_per_core(warnings_find(before->warnings, WARNING_OVERSUBSCRIBED) != NULL,
                                   shape_ranks_on_host(&blank->shape, 0, 0) * blank->shape.threads,
                                   blank->launcher->site.cores_per_node);
        if (it.params->on == BACKEND_TESTBED)
            it.ranks_per_core = testbed_program_ranks_per_core(it.params);
        after = run_program(&it, &totals) ? probe_again(&it, &totals, &before) : NULL;
    }
    *placed = it.placed;
    if (after != NULL) {
        struct record *const record = program_record(arena, it.params, &totals, before, after);
        note_probes(&it, before);
        record->details.testbed = it.emulated.testbed;
        record->details.network = it.emulated.network;
        record->details.link_loads = it.emulated.link_loads;
        (*placed)->ranks = totals.ranks;
        record->skipped_probes = before->skipped_probes;
        record->no_profile = has_profile ? NULL : record->no_profile;
        record->slowest_host = it.placed->ranks.items[totals.slowest_rank].host;
        record->kept = it.keeping.kept;
        if (it.keeping.left_out.count > 0)
            warnings_add(arena, &record->warnings, WARNING_NOT_KEPT,
                         "a file of `keep` was not written, or is too large: launch.log names it");
        return record;
    }
    if (it.must_stop || signals_pending() != 0)
        return NULL;
    return NEW(arena, struct record, .status = it.status, .reason = arena_text(arena, error->text),
               .kept = it.keeping.kept);
}

#include "harness/launch/ledger.h"

#include "common/json_file.h"
#include "common/numbers.h"
#include "common/status.h"
#include "common/text.h"
#include "harness/analysis/rules.h"
#include "harness/records/provenance.h"
#include "harness/user/leftovers.h"

#include <stdlib.h>
#include <string.h>

#define USUAL_REPEATS 2
#define MAX_REPEATS 100

struct launch_count *ledger_launches(const struct ledger *it, const struct planned_case *item)
{
    return &it->task->launched[item - it->task->cases.items];
}

int ledger_launches_left(const struct ledger *it, const struct planned_case *item)
{
    const struct launch_count launched = *ledger_launches(it, item);
    const int least = launched.accused && it->task->only < 0 ? 2 : 1;
    return launched.done < 0 ? 0 : (int)larger(item->spec.params.launches, least) - launched.done;
}

void ledger_write_run(struct ledger *it, const char *folder)
{
    it->broken =
        it->broken || !json_file_write(folder, "run.json", &RUN_CODEC, &it->task->run, it->error);
}

/* A disturbed launch is not kept, and so stays due. */
static bool is_to_repeat(struct ledger *it, struct launch_count *launched,
                         const struct record *record)
{
    if (record->status != STATUS_OK)
        return false;
    const struct entry seen = {.conditions = record->conditions, .warnings = record->warnings};
    const bool is_disturbed = RULES[CAUSE_CPU_CONTENDED](&seen).severity != SEVERITY_NONE;
    it->stays_disturbed =
        is_disturbed && (it->stays_disturbed || launched->repeats >= it->max_repeats);
    launched->repeats += is_disturbed && !it->stays_disturbed;
    return is_disturbed && !it->stays_disturbed;
}

/* A program's first launch may have left a checkpoint, even if it is dropped. */
static void compare_with_dropped(struct ledger *it, const struct launch_count *launched,
                                 struct record *record)
{
    if (launched->dropped == NULL || record->status != STATUS_OK)
        return;
    const struct record *both[] = {launched->dropped, record};
    record->reason =
        leftovers_objection(it->task->arena, (struct launch_records){.items = both, .count = 2});
    record->status = record->reason != NULL ? STATUS_FAILED : STATUS_OK;
}

/* A launch that its profile has slowed is not kept either. The next one carries that profile, and
 * all later ones its counters, if they cover only the part that the program marked. */
static bool is_only_for_profile(struct ledger *it, struct launch_count *launched,
                                struct record *record)
{
    if (record->status != STATUS_OK)
        return false;
    if (record->profile != NULL && record->profile->has_own_launch) {
        launched->profiled = NEW(it->task->arena, struct record, 0);
        codec_copy(&RECORD_CODEC, it->task->arena, record, launched->profiled);
        launched->profiled->launch = launched->done;
        return true;
    }
    const struct record *const profiled = launched->profiled;
    if (profiled != NULL && profiled->launch == launched->done)
        record->profile = profiled->profile;
    if (profiled != NULL && profiled->profile->is_marked)
        record->counters = profiled->counters;
    return false;
}

void ledger_keep_record(struct ledger *it, const struct planned_case *item, struct record record)
{
    struct launch_count *const launched = ledger_launches(it, item);
    compare_with_dropped(it, launched, &record);
    launched->is_due_again =
        is_to_repeat(it, launched, &record) || is_only_for_profile(it, launched, &record);
    if (launched->is_due_again) {
        if (case_is_program(item) && launched->done == 0 && launched->dropped == NULL)
            launched->dropped = leftovers_keep(it->task->arena, &record);
        return;
    }
    record.repeats = launched->repeats;
    launched->repeats = 0;
    const bool good = record.status == STATUS_OK;
    struct arena scratch = {0};
    record.format = RUN_FORMAT;
    record.id = item->spec.id;
    record.launch = launched->done;
    record.time = provenance_time(&scratch);
    record.basis = (enum basis)item->spec.params.on;
    record.must_repeat = launched->done == 0 && good && record.checks.outliers != NULL &&
                         record.checks.outliers->count > 0;
    if (record.must_repeat) {
        it->progress.steps -= ledger_launches_left(it, item);
        launched->accused = true;
        it->progress.steps += ledger_launches_left(it, item);
    }
    it->broken = it->broken || !store_append(it->task->store, &record, it->error);
    arena_release(&scratch);

    it->progress.measured += good;
    it->progress.done += good ? 1 : ledger_launches_left(it, item);
    launched->done = good ? launched->done + 1 : -1;
    const char *const reason = text_or_empty(record.reason);
    if (record.status == STATUS_FAILED && strcmp(reason, it->last_complaint.text) != 0) {
        progress_clear(&it->progress);
        complain(0, "%s failed: %s", item->spec.label, reason);
        error_set(&it->last_complaint, "%s", reason);
    }
}

void ledger_keep_binding(struct ledger *it, const struct shape *shape, const struct placed *placed)
{
    const struct launch_binding binding = {placed->ranks, placed->mpi_library, shape->threads,
                                           BIND_POLICIES[shape->bind]};
    struct arena scratch = {0};
    const char *const text = codec_to_text(&scratch, &LAUNCH_BINDING_CODEC, &binding);
    bool is_known = false;
    FOR_EACH (const struct launch_binding, known, it->task->run.bindings)
        is_known =
            is_known || (known->ranks.count == binding.ranks.count &&
                         strcmp(codec_to_text(&scratch, &LAUNCH_BINDING_CODEC, known), text) == 0);
    arena_release(&scratch);
    if (is_known)
        return;
    struct launch_binding copy = {0};
    codec_copy(&LAUNCH_BINDING_CODEC, it->task->arena, &binding, &copy);
    APPEND(it->task->arena, &it->task->run.bindings, copy);
    ledger_write_run(it, it->task->store->folder);
}

struct ledger ledger_open(struct supervision *task, struct error *error)
{
    const char *const repeats = getenv("HEADROOM_REPEATS");
    struct ledger it = {.task = task, .error = error, .max_repeats = USUAL_REPEATS};
    if (repeats != NULL)
        it.max_repeats = (int)smaller(strtol(repeats, NULL, 10), MAX_REPEATS);
    if (task->turn.baton != NULL) /* the other side met the same disturbance */
        it.max_repeats = 0;
    int64_t steps = 0;
    FOR_EACH (const struct planned_case, item, task->cases)
        steps += ledger_launches_left(&it, item);
    it.progress = progress_start(steps);
    return it;
}

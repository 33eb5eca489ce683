#include "harness/user/replay/recording.h"

#include "common/files.h"
#include "common/signals.h"
#include "common/text.h"
#include "harness/user/program_launch.h"
#include "harness/user/replay/trace_file.h"

static const struct record *skipped(struct arena *arena, const char *reason)
{
    return NEW(arena, struct record, .status = STATUS_SKIPPED, .reason = arena_text(arena, reason));
}

static const struct record *launch_kernel(struct recording *it, struct launch launch,
                                          const char *run_folder, struct error *error)
{
    struct ordered_case ordered = {.spec = launch.first->spec};
    const double seconds = ordered.spec.params.deadline;
    const struct record *record = NULL;
    launch.part.step = "the kernel, recorded";
    if (launch_start(&launch, run_folder, (struct ordered_cases){.items = &ordered, .count = 1},
                     seconds + 2, error)) {
        enum status status = STATUS_FAILED;
        record = launch_await_record(&it->arena, &launch, seconds, &it->placed, &status, error);
        if (record == NULL && signals_pending() == 0)
            record = NEW(&it->arena, struct record, .status = status,
                         .reason = arena_text(&it->arena, error->text));
    }
    launch_finish(&launch, record != NULL && record->status == STATUS_OK);
    return record;
}

/* All ranks run here, on no network, and the profile's library finds its orders in their variables.
 */
static struct planned_case *case_to_record(struct recording *it, const struct planned_case *item)
{
    struct arena *const arena = &it->arena;
    struct planned_case *const recorded = arena_copy(arena, item, 1, sizeof *item);
    struct params *const params = &recorded->spec.params;
    recorded->plan.shape.nodes = 1;
    params->link_rate = 0;
    params->env = (struct named_texts){0};
    FOR_EACH (const struct named_text, variable, item->spec.params.env)
        APPEND(arena, &params->env, *variable);
    named_text_set(arena, &params->env, TRACE_FOLDER_VARIABLE, it->folder);
    named_text_set(arena, &params->env, TRACE_THREADS_VARIABLE,
                   arena_format(arena, "%d", (int)params->threads));
    named_text_set(arena, &params->env, TRACE_NODES_VARIABLE,
                   arena_format(arena, "%d", (int)params->nodes));
    return recorded;
}

/* A rank that refuses ends the launch, which then seems to have failed. */
static const struct record *judge(struct recording *it, const struct record *record, int ranks)
{
    struct arena *const arena = &it->arena;
    struct error error;
    const char *const refusal = arena_adopt(
        arena, text_read_file(arena_format(arena, "%s/" TRACE_REFUSAL_FILE, it->folder), &error));
    if (refusal != NULL)
        return skipped(arena, refusal);
    if (record->status != STATUS_OK)
        return record;
    if (record->profile == NULL)
        return skipped(arena, arena_format(arena, "its MPI calls cannot be recorded: %s",
                                           text_or_empty(record->no_profile)));
    return traces_summarise(it->folder, ranks, &it->summary, &error) ? record
                                                                     : skipped(arena, error.text);
}

bool recording_make(struct recording *it, const struct launch *blank, const char *run_folder,
                    struct error *error)
{
    it->folder = arena_adopt(&it->arena, folder_make_scratch(run_folder, error));
    if (it->folder == NULL)
        return false;
    struct launch launch = *blank;
    launch.first = case_to_record(it, blank->first);
    launch.shape = launch.first->plan.shape;
    launch.turn = (struct turn){0};
    launch.records = true;
    it->is_program = case_is_program(launch.first);
    const struct record *const record =
        it->is_program ? program_launch(&it->arena, &launch, run_folder, false, &it->placed, error)
                       : launch_kernel(it, launch, run_folder, error);
    it->record = record != NULL ? judge(it, record, launch.shape.ranks[0]) : NULL;
    return record != NULL && signals_pending() == 0;
}

void recording_release(struct recording *it)
{
    if (it->folder != NULL)
        folder_remove_scratch(it->folder);
    arena_release(&it->arena);
    *it = (struct recording){0};
}

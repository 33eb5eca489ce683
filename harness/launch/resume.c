/* Resumes a run that a folder already holds. */
#include "harness/launch/supervisor.h"

#include "common/json_file.h"
#include "common/text.h"
#include "harness/records/summary.h"
#include "harness/user/source.h"

#include <string.h>

/* Compares two values as run.json would store them, with its number of digits. */
static bool are_alike(const struct codec *codec, const void *stored, const void *fresh)
{
    struct arena scratch = {0};
    const bool alike =
        strcmp(json_line(&scratch, codec, stored), json_line(&scratch, codec, fresh)) == 0;
    arena_release(&scratch);
    return alike;
}

static bool has_same_files(const struct source *stored, const struct source *fresh,
                           struct error *error)
{
    if (stored == NULL || fresh == NULL)
        return true;
    FOR_EACH (const struct named_text, checksum, stored->checksums) {
        const char *const now = named_text(fresh->checksums, checksum->name);
        if (now != NULL && strcmp(now, text_or_empty(checksum->text)) != 0)
            return FAIL(error, "%s has changed since the run began: its checksum differs",
                        checksum->name);
    }
    return true;
}

static bool is_same_run(struct run *stored, const struct run *fresh, struct error *error)
{
    if (!are_alike(&BUILD_CODEC, &stored->build, &fresh->build))
        return FAIL(error, "it was begun by another build of headroom");
    if (!are_alike(&TEXT_CODEC, &stored->mpi_library, &fresh->mpi_library))
        return FAIL(error, "it was begun on another MPI library, %s",
                    text_or_empty(stored->mpi_library));
    if (stored->cases.count != fresh->cases.count)
        return FAIL(error, "it is of another suite, with %lld cases and not %lld",
                    (long long)stored->cases.count, (long long)fresh->cases.count);
    for (int64_t i = 0; i < stored->cases.count; i++) {
        struct case_spec *const before = &stored->cases.items[i];
        const struct case_spec *const now = &fresh->cases.items[i];
        /* The kind of scaling changes no measurement, so it can be given afterwards. */
        if (now->params.scaling != SCALING_UNSAID)
            before->params.scaling = now->params.scaling;
        if (!has_same_files(before->params.source, now->params.source, error))
            return false;
        if (!are_alike(&CASE_CODEC, before, now))
            return FAIL(error, "it is of another suite or other settings, from the case '%s' on",
                        before->id);
    }
    return true;
}

static struct launch_count count_launches(struct arena *arena, const struct entry *entry,
                                          bool retries_failed, bool wants_profile)
{
    struct launch_count count = {.done = entry->launches, .accused = entry->must_repeat};
    if (retries_failed && entry->status == STATUS_FAILED)
        count.done--;
    else if (count.done > 0 && !entry_is_ok(entry))
        count.done = -1;
    if (entry->profile != NULL && entry->profile->has_own_launch && !wants_profile) {
        const struct record stored = {.status = STATUS_OK,
                                      .launch = -1,
                                      .profile = entry->profile,
                                      .counters = entry->counters};
        count.profiled = NEW(arena, struct record, 0);
        codec_copy(&RECORD_CODEC, arena, &stored, count.profiled);
    }
    return count;
}

static bool take_over(struct supervision *task, struct summary *summary, bool retries_failed,
                      struct error *error)
{
    const struct run fresh = task->run;
    struct run stored = summary_run(&summary->arena, summary);
    if (!is_same_run(&stored, &fresh, error))
        return FAIL(error, "cannot resume the run in %s: %s", task->store->folder, error->text);
    for (int64_t i = 0; i < summary->entries.count; i++)
        task->launched[i] = count_launches(task->arena, summary->entries.items[i], retries_failed,
                                           task->turn.wants_profile);
    task->run = (struct run){0};
    codec_copy(&RUN_CODEC, task->arena, &stored, &task->run);
    if (fresh.pairing == NULL)
        APPEND(task->arena, &task->run.resumed,
               (struct resumption){fresh.started, fresh.host, fresh.job_id, fresh.hosts,
                                   fresh.environment});
    return true;
}

bool resume_run(struct supervision *task, bool retries_failed, struct error *error)
{
    if (!task->store->is_begun)
        return true;
    struct summary summary;
    if (!summary_load(&summary, task->store->folder, error))
        return false;
    const bool good = take_over(task, &summary, retries_failed, error);
    summary_release(&summary);
    return good && store_mend(task->store, error);
}

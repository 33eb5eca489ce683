#include "harness/cli/against.h"

#include "common/signals.h"
#include "common/text.h"
#include "harness/gate/rounds.h"
#include "harness/output/derived.h"
#include "harness/records/store.h"
#include "transports/token.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

#define LAUNCHES_KEY "launches="

static bool has_auto_case(struct cases cases)
{
    bool found = false;
    FOR_EACH (const struct planned_case, item, cases)
        found |= case_is_open_ended(item);
    return found;
}

/* The gate decides when a case has had enough, so the sides get the highest number of launches. */
static struct texts words_for_sides(struct arena *arena, struct texts words, bool is_open_ended)
{
    const int64_t end = texts_find(words, "--") >= 0 ? texts_find(words, "--") : words.count;
    struct texts kept = {0};
    bool has_number = false;
    for (int64_t i = 0; i < end; i++) {
        const char *const word = words.items[i];
        const char *const key = strcasestr(word, LAUNCHES_KEY);
        const bool is_auto = key != NULL && (key == word || key[-1] == '.') &&
                             strcasecmp(key + strlen(LAUNCHES_KEY), "auto") == 0;
        has_number |= key == word && !is_auto;
        if (!is_auto)
            APPEND(arena, &kept, word);
    }
    if (is_open_ended && !has_number)
        texts_add(arena, &kept, LAUNCHES_KEY "%d", MAX_LAUNCHES);
    for (int64_t i = end; i < words.count; i++)
        APPEND(arena, &kept, words.items[i]);
    return kept;
}

static void set_arguments(struct sides *it, const struct paired_run *request, bool is_open_ended)
{
    if (request->tags != NULL)
        texts_add(it->arena, &it->of[NEW].arguments, "--tag=%s", request->tags);
    for (struct side *side = it->of; side < it->of + SIDES; side++) {
        texts_extend(it->arena, &side->arguments, request->options);
        texts_extend(it->arena, &side->arguments,
                     words_for_sides(it->arena, request->words, is_open_ended));
    }
}

/* Returns the run's folder as an absolute path, since the base may have another working folder. */
static const char *prepare_folders(struct sides *it, const struct paired_run *request,
                                   bool is_open_ended, struct error *error)
{
    char *const named = store_name_folder(request->out, request->resumes, error);
    const char *const folder = arena_adopt(it->arena, named != NULL ? realpath(named, NULL) : NULL);
    free(named);
    if (folder == NULL)
        return NULL;
    it->of[BASE].folder = arena_format(it->arena, "%s/base", folder);
    it->of[NEW].folder = arena_format(it->arena, "%s/new", folder);
    if (!request->resumes &&
        (access(it->of[BASE].folder, F_OK) == 0 || access(it->of[NEW].folder, F_OK) == 0)) {
        error_set(error, "%s or its sibling already holds a run: name another folder, or --resume",
                  it->of[BASE].folder);
        return NULL;
    }
    folder_remove_scratches(folder);
    for (struct side *side = it->of; side < it->of + SIDES; side++) {
        side->notes = arena_adopt(it->arena, folder_make_scratch(folder, error));
        if (side->notes == NULL)
            return NULL;
    }
    char token[TOKEN_BYTES];
    if (!sides_read(it, error) || !token_draw(token, error))
        return NULL;
    const char *const earlier = it->of[NEW].summary.run.pairing;
    it->pairing = earlier != NULL ? arena_text(it->arena, earlier)
                                  : arena_format(it->arena, "%s%s", token,
                                                 is_open_ended ? OPEN_ENDED_MARK : "");
    return folder;
}

/* A gate that was refused leaves nothing that would be in the next one's way. */
static void remove_empty_runs(const struct sides *it)
{
    for (const struct side *side = it->of; side < it->of + SIDES; side++) {
        FOR_EACH_POINTER (const struct entry, entry, side->summary.entries) {
            if (entry->launches > 0 && entry->status != STATUS_SKIPPED)
                return;
        }
    }
    for (const struct side *side = it->of; side < it->of + SIDES; side++)
        folder_remove_scratch(side->folder);
}

static void write_derived_files(const struct catalog *catalog, const char *folder)
{
    struct summary summary;
    struct error ignored; /* the comparison names any damage, and needs no figures */
    if (summary_load(&summary, folder, &ignored) &&
        derived_write_tables(&summary, folder, &ignored))
        derived_write_figures((struct plot_context){.catalog = catalog, .folder = folder}, &summary,
                              &ignored);
    summary_release(&summary);
}

static int conclude(const struct catalog *catalog, const struct sides *it, const char *folder,
                    const struct gate_options *gating)
{
    const char *const base = it->of[BASE].folder;
    const char *const new = it->of[NEW].folder;
    fprintf(stderr, "The other build's run is in %s, and this one's in %s\n", base, new);
    const int status = compare_folders(base, new, gating, TEXTS(folder, new));
    fflush(stdout);
    write_derived_files(catalog, base);
    write_derived_files(catalog, new);
    return status;
}

int run_against(const struct catalog *catalog, struct cases cases, const struct paired_run *request)
{
    struct arena arena = {0};
    struct sides it = {&arena, .status = EXIT_USAGE};
    struct error error;
    const int signals = signals_open();
    const bool is_open_ended = has_auto_case(cases);
    const struct rounds_plan plan = {cases, &request->gating.gate, request->time_limit,
                                     !launcher_reaches_other_hosts(request->launcher) &&
                                         !request->launcher->allocation.is_batch_job};
    sides_choose(&it, request->launcher->program, request->base);
    set_arguments(&it, request, is_open_ended);
    const char *const folder =
        sides_check_base(&it, request->base, cases.items[0].spec.params.deadline, &error)
            ? prepare_folders(&it, request, is_open_ended, &error)
            : NULL;
    const bool is_done = folder != NULL && rounds_run(&it, &plan, &error);
    if (folder != NULL && !is_done && it.status == EXIT_USAGE && !request->resumes &&
        sides_read(&it, &(struct error){0}))
        remove_empty_runs(&it);
    sides_release(&it);
    const int status = is_done                  ? conclude(catalog, &it, folder, &request->gating)
                       : signals_pending() != 0 ? complain(EXIT_SIGNAL + signals_pending(),
                                                           "stopped by a signal; --resume goes on")
                                                : complain(it.status, "%s", error.text);
    close(signals);
    arena_release(&arena);
    return status;
}

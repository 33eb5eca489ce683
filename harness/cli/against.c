#include "harness/cli/against.h"

#include "common/numbers.h"
#include "common/process.h"
#include "common/signals.h"
#include "common/text.h"
#include "harness/launch/progress.h"
#include "harness/output/derived.h"
#include "harness/records/store.h"
#include "transports/token.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* A side needs `deadline` to start its ranks and to measure, and may try the start twice. Past that
 * and this margin, it has itself stopped working. */
#define DEADLINES_PER_TURN 3
#define TURN_MARGIN_SECONDS 5

enum { BASE, NEW, SIDES };

struct turns {
    const struct paired_run *request;
    struct arena arena;
    const char *folder, *folders[SIDES];
    char pairing[TOKEN_BYTES];
    int status; /* to exit with after a failure */
    bool timed_out;
};

/* Runs one side with these arguments. Returns its output for the caller to free, or NULL unless it
 * exits with 0 in time. */
static char *run_side(struct turns *it, int side, struct texts arguments,
                      const struct planned_case *item, struct error *error)
{
    const char *const name = side == BASE ? "the other headroom" : "this headroom";
    const double seconds = DEADLINES_PER_TURN * item->spec.params.deadline + TURN_MARGIN_SECONDS;
    const char *const script = arena_format(
        &it->arena, "%s \"$@\"", side == BASE ? it->request->base_command : "exec \"$0\"");
    struct texts words = TEXTS("sh", "-c", script, it->request->program);
    texts_extend(&it->arena, &words, arguments);
    int status = 0;
    char *const output = process_capture(words, NULL, seconds, &status);
    if (status == 0)
        return output;
    it->timed_out = status < 0;
    if (it->timed_out)
        error_set(error, "%s did not finish within %.0f s: it is stopped or hangs", name, seconds);
    else
        error_set(error, "%s ended with status %d: %s", name, status, output);
    it->status = status == EXIT_USAGE || status == EXIT_NOT_FOUND ? EXIT_USAGE : EXIT_FAILED;
    free(output);
    return NULL;
}

static bool base_is_headroom(struct turns *it, struct cases cases, struct error *error)
{
    char *const output = run_side(it, BASE, TEXTS("--version"), &cases.items[0], error);
    bool found = false;
    for (char *rest = output; rest != NULL && !found;) {
        int length = 0;
        sscanf(strsep(&rest, "\n"), "headroom %*[0-9].%n", &length);
        found = length > 0;
    }
    if (output != NULL)
        error_set(error, "its --version does not name headroom");
    if (!found && !it->timed_out) {
        it->status = EXIT_USAGE;
        error_set(error,
                  "--against needs a command that starts headroom, and '%.200s' does not: %s",
                  it->request->base_command, error->text);
    }
    free(output);
    return found;
}

static bool take_turn(struct turns *it, int side, struct cases cases, int64_t index,
                      struct error *error)
{
    struct texts arguments = TEXTS("run", "--out", it->folders[side], "--turn");
    texts_add(&it->arena, &arguments, "%s:%lld", it->pairing, (long long)index);
    if (side == NEW && it->request->tags != NULL)
        texts_add(&it->arena, &arguments, "--tag=%s", it->request->tags);
    texts_extend(&it->arena, &arguments, it->request->arguments);
    char *const output = run_side(it, side, arguments, &cases.items[index], error);
    const bool good = output != NULL;
    free(output);
    return good;
}

/* The side that goes first changes with each round, so that the order favours neither. */
static bool alternate(struct turns *it, struct cases cases, struct error *error)
{
    int64_t rounds = 0;
    int64_t steps = 0;
    FOR_EACH (const struct planned_case, item, cases) {
        rounds = larger(rounds, item->spec.params.launches);
        steps += item->spec.params.launches;
    }
    struct progress_line progress = progress_start(steps);
    bool good = true;
    for (int64_t step = 0; good && step < rounds * cases.count; step++) {
        const int64_t round = step / cases.count;
        const int64_t index = step % cases.count;
        if (round >= cases.items[index].spec.params.launches)
            continue;
        progress_show(&progress, cases.items[index].spec.label, true);
        good = take_turn(it, (int)(round % 2), cases, index, error) &&
               take_turn(it, (int)(1 - round % 2), cases, index, error);
        progress.measured = ++progress.done;
    }
    progress_clear(&progress);
    return good;
}

static bool prepare_folders(struct turns *it, struct error *error)
{
    const struct paired_run *const request = it->request;
    char *const named = store_name_folder(request->out, request->resumes, error);
    /* An absolute path, since the base's command may change its working folder. */
    char *const folder = named != NULL ? realpath(named, NULL) : NULL;
    free(named);
    if (folder == NULL)
        return false;
    it->folders[BASE] = arena_format(&it->arena, "%s/base", folder);
    it->folders[NEW] = arena_format(&it->arena, "%s/new", folder);
    it->folder = arena_adopt(&it->arena, folder);
    struct summary earlier = {0};
    const bool is_begun = summary_load(&earlier, it->folders[BASE], error);
    snprintf(it->pairing, TOKEN_BYTES, "%s", text_or_empty(earlier.run.pairing));
    summary_release(&earlier);
    if (!request->resumes &&
        (access(it->folders[BASE], F_OK) == 0 || access(it->folders[NEW], F_OK) == 0))
        return FAIL(error,
                    "%s or its sibling already holds a run: name another folder, or --resume",
                    it->folders[BASE]);
    return is_begun || token_draw(it->pairing, error);
}

static void write_derived_files(const struct catalog *catalog, const char *folder)
{
    struct summary summary;
    struct error ignored; /* the comparison names any damage, and needs no figures */
    if (!summary_load(&summary, folder, &ignored))
        return;
    summaries_adopt(catalog, &summary, 1);
    if (derived_write_tables(&summary, folder, &ignored))
        derived_write_figures((struct plot_context){.catalog = catalog, .folder = folder}, &summary,
                              &ignored);
    summary_release(&summary);
}

int run_against(const struct catalog *catalog, struct cases cases, const struct paired_run *request)
{
    struct turns it = {.request = request, .status = EXIT_USAGE};
    struct error error;
    const int signals = signals_open();
    int status = EXIT_USAGE;
    if (base_is_headroom(&it, cases, &error) && prepare_folders(&it, &error) &&
        alternate(&it, cases, &error)) {
        fprintf(stderr, "The other build's run is in %s, and this one's in %s\n", it.folders[BASE],
                it.folders[NEW]);
        status = compare_folders(it.folders[BASE], it.folders[NEW], &request->gating,
                                 TEXTS(it.folder, it.folders[NEW]));
        fflush(stdout);
        for (int side = BASE; side < SIDES; side++)
            write_derived_files(catalog, it.folders[side]);
    } else if (signals_pending() != 0) {
        status = complain(EXIT_SIGNAL + signals_pending(), "stopped by a signal; --resume goes on");
    } else {
        status = complain(it.status, "%s", error.text);
    }
    close(signals);
    arena_release(&it.arena);
    return status;
}

#include "harness/cli/against.h"

#include "common/memory.h"
#include "common/numbers.h"
#include "common/process.h"
#include "common/signals.h"
#include "harness/launch/progress.h"
#include "harness/output/derived.h"
#include "harness/records/store.h"
#include "transports/token.h"

#include <stdlib.h>
#include <unistd.h>

enum { BASE, NEW, SIDES };

struct turns {
    const struct duel *duel;
    char *folders[SIDES];
    char pairing[TOKEN_BYTES];
};

static bool take_turn(const struct turns *it, int side, const struct cases *cases, int64_t index,
                      struct error *error)
{
    char *const script = text_format("%s \"$@\"", side == BASE ? it->duel->command : "exec \"$0\"");
    char *const turn = text_format("%s:%lld", it->pairing, (long long)index);
    json_t *const words = json_pack("[s, s, o, o, s]", "sh", "-c", json_string_nocheck(script),
                                    json_string_nocheck(it->duel->program), "run");
    json_array_extend(words, (json_t *)it->duel->arguments);
    json_t *const tail =
        json_pack("[s, o, s, s]", "--out", json_string_nocheck(it->folders[side]), "--turn", turn);
    json_array_extend(words, tail);
    json_decref(tail);
    int status = 0;
    char *const said = process_capture(
        words, NULL, 2 * param_number(cases->items[index].params, "deadline") + 300, &status);
    if (status != 0)
        error_set(error, "%s ended with status %d: %s",
                  side == BASE ? "the other headroom" : "this headroom", status, said);
    free(said);
    json_decref(words);
    free(turn);
    free(script);
    return status == 0;
}

/* Who goes first changes with each round, so that neither gains by its place. */
static bool alternate(const struct turns *it, const struct cases *cases, struct error *error)
{
    int64_t rounds = 0;
    int64_t steps = 0;
    for (int64_t i = 0; i < cases->count; i++) {
        rounds = larger(rounds, param_integer(cases->items[i].params, "launches"));
        steps += param_integer(cases->items[i].params, "launches");
    }
    struct progress_line progress = progress_start(steps);
    bool good = true;
    for (int64_t step = 0; good && step < rounds * cases->count; step++) {
        const int64_t round = step / cases->count;
        const int64_t index = step % cases->count;
        if (round >= param_integer(cases->items[index].params, "launches"))
            continue;
        progress_show(&progress, cases->items[index].label, true);
        good = take_turn(it, (int)(round % 2), cases, index, error) &&
               take_turn(it, (int)(1 - round % 2), cases, index, error);
        progress.measured = ++progress.done;
    }
    progress_clear(&progress);
    return good;
}

static bool prepare(struct turns *it, struct error *error)
{
    const struct duel *const duel = it->duel;
    char *const named = store_name_folder(duel->out, duel->resumes, error);
    char *const folder =
        named != NULL ? realpath(named, NULL) : NULL; /* the command may change its own */
    free(named);
    if (folder == NULL)
        return false;
    it->folders[BASE] = text_format("%s/base", folder);
    it->folders[NEW] = text_format("%s/new", folder);
    free(folder);
    struct summary earlier = {0};
    const bool is_begun = summary_load(&earlier, it->folders[BASE], error);
    snprintf(it->pairing, TOKEN_BYTES, "%s", entry_text(earlier.run, "pairing"));
    summary_release(&earlier);
    if (!duel->resumes &&
        (access(it->folders[BASE], F_OK) == 0 || access(it->folders[NEW], F_OK) == 0))
        return FAIL(error,
                    "%s or its sibling already holds a run: name another folder, or --resume",
                    it->folders[BASE]);
    return is_begun || token_draw(it->pairing, error);
}

static void derive(const struct catalog *catalog, const char *folder)
{
    struct summary summary;
    struct error unheard; /* the comparison names any damage, and needs no figures */
    if (summary_load(&summary, folder, &unheard) &&
        derived_write_tables(&summary, folder, &unheard))
        derived_write_figures(catalog, &summary, folder, NULL, &unheard);
    summary_release(&summary);
}

int run_against(const struct catalog *catalog, const struct cases *cases, const struct duel *duel)
{
    struct turns it = {.duel = duel};
    struct error error;
    const int signals = signals_open();
    int status = EXIT_USAGE;
    if (prepare(&it, &error) && alternate(&it, cases, &error)) {
        for (int side = BASE; side < SIDES; side++)
            derive(catalog, it.folders[side]);
        fprintf(stderr, "The other build's run is in %s, and this one's in %s\n", it.folders[BASE],
                it.folders[NEW]);
        status = compare_folders(it.folders[BASE], it.folders[NEW], &duel->wishes);
    } else if (signals_pending() != 0) {
        status = complain(EXIT_SIGNAL + signals_pending(), "stopped by a signal; --resume goes on");
    } else {
        complain(status, "%s", error.text);
    }
    close(signals);
    free(it.folders[BASE]);
    free(it.folders[NEW]);
    return status;
}

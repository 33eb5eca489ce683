/* `headroom history DIR ... [--format FORMAT] [--out DIR]` */
#include "harness/cli/commands.h"

#include "common/json_file.h"
#include "harness/analysis/verdict.h"
#include "harness/output/figures/history.h"
#include "harness/output/history_formats.h"

#include <stdlib.h>

enum { FORMAT, OUT, OPTION_COUNT };
enum { TABLE, JSON, MARKDOWN };

static const struct option OPTIONS[OPTION_COUNT + 1] = {{"format", required_argument, NULL, 0},
                                                        {"out", required_argument, NULL, 0}};

struct reading {
    struct arena arena;
    struct history history;
    struct texts folders;
};

static void take_run(void *owner, int64_t index, struct summary *summary)
{
    struct reading *const it = owner;
    history_add(&it->arena, &it->history, summary, it->folders.items[index]);
    summary_release(summary);
}

static int report(const struct history *history, int format, const char *out)
{
    struct error error;
    if (format == JSON)
        json_file_print(stdout, &HISTORY_CODEC, history);
    else
        (format == TABLE ? history_print_table : history_print_markdown)(stdout, history);
    if (out != NULL &&
        !(folder_make(out, &error) &&
          history_draw(&(struct plot_context){.style = STYLES, .folder = out}, history, &error)))
        return complain(EXIT_FAILED, "%s", error.text);
    return verdict_exit_status(history->verdict);
}

int command_history(const struct catalog *catalog, int count, char **arguments)
{
    (void)catalog;
    const char *options[OPTION_COUNT] = {NULL};
    struct error error;
    int first = 0;
    int format = TABLE;
    if (!options_parse(count, arguments, OPTIONS, options, &first, &error) ||
        !option_choice("format", options[FORMAT],
                       (const char *const[]){"table", "json", "markdown", NULL}, &format, &error))
        return complain(EXIT_USAGE, "%s", error.text);
    /* A damaged folder is named and left out, so that one bad night does not end the history. */
    struct reading it = {0};
    struct text_index seen = {0}; /* a link such as results/latest would count its run twice */
    for (int i = first; i < count; i++) {
        const char *const real = arena_adopt(&it.arena, realpath(arguments[i], NULL));
        if (index_add(&it.arena, &seen, real != NULL ? real : arguments[i]) == it.folders.count)
            APPEND(&it.arena, &it.folders, arguments[i]);
    }
    summaries_load_each(it.folders, take_run, &it, NULL);
    history_find_steps(&it.arena, &it.history);
    const int status =
        it.history.runs.count >= 3
            ? report(&it.history, format, options[OUT])
            : complain(
                  EXIT_USAGE,
                  "history needs three runs or more, and has %lld; `headroom compare` takes two",
                  (long long)it.history.runs.count);
    arena_release(&it.arena);
    return status;
}

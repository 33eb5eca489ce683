/* `headroom history DIR ... [--format FORMAT] [--out DIR]` */
#include "harness/cli/commands.h"

#include "harness/analysis/history.h"
#include "harness/output/history_formats.h"

enum { FORMAT, OUT, OPTION_COUNT };
enum { TABLE, JSON, MARKDOWN };

static const struct option OPTIONS[OPTION_COUNT + 1] = {{"format", required_argument, NULL, 0},
                                                        {"out", required_argument, NULL, 0}};

/* A damaged folder is named and left out, so that one bad night does not end the history. */
static json_t *load_runs(char *const *folders, int count)
{
    json_t *const runs = json_array();
    for (int i = 0; i < count; i++) {
        struct summary summary;
        struct error error;
        if (summary_load(&summary, folders[i], &error))
            json_array_append_new(runs, history_run(&summary, folders[i]));
        else
            complain(EXIT_FINE, "%s is left out: %s", folders[i], error.text);
        summary_release(&summary);
    }
    return runs;
}

static int report(json_t *history, int format, const char *out)
{
    struct error error;
    if (format == JSON)
        json_print_new(json_incref(history));
    else
        (format == TABLE ? history_print_table : history_print_markdown)(stdout, history);
    if (out != NULL &&
        !(folder_make(out, &error) &&
          history_draw(&(struct plot_context){.style = STYLES, .folder = out}, history, &error)))
        return complain(EXIT_FAILED, "%s", error.text);
    return entry_integer(history, "still_slower") > 0 ? EXIT_FAILED : EXIT_FINE;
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
    json_t *const runs = load_runs(arguments + first, count - first);
    json_t *const history = json_array_size(runs) >= 3 ? history_of(runs) : NULL;
    const int status =
        history != NULL
            ? report(history, format, options[OUT])
            : complain(
                  EXIT_USAGE,
                  "history needs three runs or more, and has %zu; `headroom compare` takes two",
                  json_array_size(runs));
    json_decref(history);
    json_decref(runs);
    return status;
}

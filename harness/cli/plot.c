/* `headroom plot DIR ... [BENCHMARK ...] [key=value ...]` */
#include "harness/cli/commands.h"

#include "common/memory.h"
#include "common/text.h"
#include "harness/cli/run_labels.h"
#include "harness/cli/selection.h"
#include "harness/cli/view_options.h"
#include "harness/output/derived.h"
#include "harness/user/user_benchmarks.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define MAX_OVERLAID 6 /* more runs than this are drawn as a history */
#define DEFAULT_FOLDER "results/plot"

enum { OUT, STYLE, LABEL, VIEW, OPTION_COUNT = VIEW + VIEW_OPTION_COUNT };

static const struct option OPTIONS[OPTION_COUNT + 1] = {
    {"out", required_argument, NULL, 0},
    {"style", required_argument, NULL, 0},
    {"label", required_argument, NULL, OPTION_REPEATS},
    [VIEW + VIEW_RENAME] = {"rename", required_argument, NULL, OPTION_REPEATS},
    [VIEW + VIEW_TITLE] = {"title", required_argument, NULL, 0},
    [VIEW + VIEW_XRANGE] = {"xrange", required_argument, NULL, 0},
    [VIEW + VIEW_YRANGE] = {"yrange", required_argument, NULL, 0},
    [VIEW + VIEW_XSCALE] = {"xscale", required_argument, NULL, 0},
    [VIEW + VIEW_YSCALE] = {"yscale", required_argument, NULL, 0},
};

struct plotting {
    const struct catalog *catalog;
    const char *options[OPTION_COUNT];
    json_t *folders, *words;
    json_t *runs, *entries;
};

static bool load_runs(struct plotting *it, struct error *error)
{
    for (size_t i = 0; i < json_array_size(it->folders); i++) {
        const char *const folder = json_string_value(json_array_get(it->folders, i));
        struct summary summary;
        if (!summary_load(&summary, folder, error))
            return false;
        if (!json_is_true(entry_get(summary.run, "completed")))
            complain(0, "the run in %s is incomplete; its finished records are drawn", folder);
        json_object_set(summary.run, "cases", summary.cases);
        json_array_append(it->runs, summary.run);
        json_array_extend(it->entries, summary.cases);
        summary_release(&summary);
    }
    return true;
}

/* Runs that all had different numbers of nodes are drawn as one scaling study. */
static bool is_scaling_study(const struct plotting *it)
{
    const size_t count = json_array_size(it->runs);
    bool distinct = count > 1 && it->options[LABEL] == NULL;
    for (size_t i = 0; distinct && i < count; i++) {
        const size_t nodes = json_array_size(entry_get(json_array_get(it->runs, i), "hosts"));
        distinct = nodes > 0;
        for (size_t j = 0; j < i; j++)
            distinct &= nodes != json_array_size(entry_get(json_array_get(it->runs, j), "hosts"));
    }
    return distinct;
}

static int place_in_time(const json_t *runs, size_t index)
{
    int place = 0;
    for (size_t i = 0; i < json_array_size(runs); i++) {
        const int order = strcmp(entry_text(json_array_get(runs, i), "started"),
                                 entry_text(json_array_get(runs, index), "started"));
        place += order < 0 || (order == 0 && i < index);
    }
    return place;
}

static bool label_runs(const struct plotting *it, struct error *error)
{
    json_t *const labels = run_labels(it->folders, it->options[LABEL], error);
    for (size_t i = 0; i < json_array_size(labels); i++) {
        json_t *const run = json_array_get(it->runs, i);
        json_t *const marks = json_pack("{s:O, s:i}", "run", json_array_get(labels, i),
                                        "run_number", place_in_time(it->runs, i));
        json_object_update(run, marks);
        for (size_t j = 0; j < json_array_size(entry_get(run, "cases")); j++)
            json_object_update(json_array_get(entry_get(run, "cases"), j), marks);
        json_decref(marks);
    }
    const bool good = labels != NULL;
    json_decref(labels);
    return good;
}

static int draw(const struct plotting *it, const struct style *style, struct view view,
                const json_t *entries)
{
    const size_t count = json_array_size(it->runs);
    const bool in_place = count == 1 && json_array_size(it->words) == 0 &&
                          it->options[OUT] == NULL && it->options[LABEL] == NULL;
    const char *const folder = in_place ? json_string_value(json_array_get(it->folders, 0))
                               : it->options[OUT] != NULL ? it->options[OUT]
                                                          : DEFAULT_FOLDER;
    if (view.x == NULL && (is_scaling_study(it) || count > MAX_OVERLAID))
        view.x = is_scaling_study(it) ? "nodes" : "run";
    const struct plot_context plot = {.catalog = it->catalog,
                                      .entries = entries,
                                      .view = view,
                                      .style = style,
                                      .runs = it->runs,
                                      .folder = folder};
    struct error error;
    if ((in_place &&
         !derived_write_tables(&(struct summary){json_array_get(it->runs, 0), it->entries}, folder,
                               &error)) ||
        !derived_write_plot(&plot, &error))
        return complain(EXIT_FAILED, "%s", error.text);
    if (!view_options_all_used(&view, &error))
        return complain(EXIT_USAGE, "%s", error.text);
    printf("%s/report.html\n", folder);
    return EXIT_FINE;
}

/* A word that is neither a setting nor a benchmark was meant as a run's folder. The benchmarks of a
 * user's own code are known only once the runs are loaded. */
static bool check_words(const struct plotting *it, struct error *error)
{
    catalog_adopt(it->catalog, it->entries);
    for (size_t i = 0; i < json_array_size(it->words); i++) {
        const char *const word = json_string_value(json_array_get(it->words, i));
        if (strchr(word, '=') == NULL && catalog_benchmark(it->catalog, word) == NULL)
            return summary_load(&(struct summary){0}, word, error);
    }
    return true;
}

static int load_and_draw(struct plotting *it)
{
    const char *names[MAX_STYLES + 1] = {NULL};
    for (int i = 0; STYLES[i].name != NULL; i++)
        names[i] = STYLES[i].name;
    struct error error;
    struct view view = {0};
    int style = 0;
    json_t *const texts = json_object();
    json_t *selected = NULL;
    if (option_choice("style", it->options[STYLE], names, &style, &error) &&
        load_runs(it, &error) && check_words(it, &error) &&
        (json_array_size(it->folders) > 0 ||
         FAIL(&error, "plot needs a run's folder: try `headroom plot results/latest`")) &&
        ((json_array_size(it->runs) == 1 && it->options[LABEL] == NULL) || is_scaling_study(it) ||
         label_runs(it, &error)))
        selected = json_array_size(it->words) == 0
                       ? json_incref(it->entries)
                       : selection_apply(it->catalog, it->entries, it->words, &view, texts, &error);
    const int status =
        selected != NULL && view_options_parse(it->options + VIEW, selected, &view, &error)
            ? draw(it, &STYLES[style], view, selected)
            : complain(EXIT_USAGE, "%s", error.text);
    json_decref(view.renames);
    json_decref(selected);
    json_decref(texts);
    return status;
}

static bool holds_run(const char *word)
{
    char *const path = text_format("%s/run.json", word);
    const bool is_run = access(path, F_OK) == 0;
    free(path);
    return is_run;
}

int command_plot(const struct catalog *catalog, int count, char **arguments)
{
    struct plotting it = {.catalog = catalog,
                          .folders = json_array(),
                          .words = json_array(),
                          .runs = json_array(),
                          .entries = json_array()};
    struct error error;
    int first = 0;
    const bool parsed = options_parse(count, arguments, OPTIONS, it.options, &first, &error);
    for (int i = first; i < count; i++)
        json_array_append_new(holds_run(arguments[i]) ? it.folders : it.words,
                              json_string_nocheck(arguments[i]));
    const int status = parsed ? load_and_draw(&it) : complain(EXIT_USAGE, "%s", error.text);
    free((char *)it.options[LABEL]);
    free((char *)it.options[VIEW + VIEW_RENAME]);
    json_decref(it.folders);
    json_decref(it.words);
    json_decref(it.runs);
    json_decref(it.entries);
    return status;
}

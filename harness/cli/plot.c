/* `headroom plot DIR ... [BENCHMARK ...] [key=value ...]` */
#include "harness/cli/commands.h"

#include "harness/analysis/history.h"
#include "harness/cli/run_labels.h"
#include "harness/cli/selection.h"
#include "harness/cli/view_options.h"
#include "harness/output/derived.h"
#include "harness/output/figures/history.h"

#include <stdlib.h>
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
    const char *options[OPTION_COUNT];
    struct texts folders, words;
    struct history history;
    struct plot_context plot;
};

static void take_run(void *runs, int64_t index, struct summary *summary)
{
    ((struct summary *)runs)[index] = *summary;
}

static bool load_runs(struct plotting *it, struct error *error)
{
    struct plot_context *const plot = &it->plot;
    plot->runs = (struct summaries){
        .items = arena_allocate(plot->arena, it->folders.count, sizeof(struct summary)),
        .count = it->folders.count};
    if (!summaries_load_each(it->folders, take_run, plot->runs.items, error))
        return false;
    summaries_adopt(plot->catalog, plot->runs.items, plot->runs.count);
    for (int64_t i = 0; i < plot->runs.count; i++) {
        if (!plot->runs.items[i].run.completed)
            complain(0, "the run in %s is incomplete; its finished records are drawn",
                     it->folders.items[i]);
        FOR_EACH_POINTER (const struct entry, entry, plot->runs.items[i].entries)
            APPEND(plot->arena, &plot->entries, entry);
    }
    return true;
}

/* A word that is neither a setting nor a benchmark was meant as a run's folder. The benchmarks of a
 * user's own code are known only once the runs are loaded. */
static bool check_words(const struct plotting *it, struct error *error)
{
    FOR_EACH_POINTER (const char, word, it->words) {
        if (strchr(word, '=') == NULL && catalog_benchmark(it->plot.catalog, word) == NULL)
            return summary_load(&(struct summary){0}, word, error);
    }
    return it->folders.count > 0 ||
           FAIL(error, "plot needs a run's folder: try `headroom plot results/latest`");
}

/* Runs that all had different numbers of nodes are drawn as one scaling study. */
static bool is_scaling_study(const struct plotting *it)
{
    const struct summaries runs = it->plot.runs;
    bool distinct = runs.count > 1 && it->options[LABEL] == NULL;
    for (int64_t i = 0; distinct && i < runs.count; i++) {
        distinct = runs.items[i].run.hosts.count > 0;
        for (int64_t j = 0; j < i; j++)
            distinct &= runs.items[i].run.hosts.count != runs.items[j].run.hosts.count;
    }
    return distinct;
}

static bool label_runs(struct plotting *it, struct error *error)
{
    if (is_scaling_study(it))
        summaries_join_studies(it->plot.catalog, it->plot.runs.items, it->plot.runs.count);
    if ((it->folders.count == 1 && it->options[LABEL] == NULL) || is_scaling_study(it))
        return true;
    struct texts labels;
    if (!run_labels(it->plot.arena, it->folders, it->options[LABEL], &labels, error))
        return false;
    for (int64_t i = 0; i < labels.count; i++) {
        summary_set_label(&it->plot.runs.items[i], labels.items[i]);
        history_add(it->plot.arena, &it->history, &it->plot.runs.items[i], labels.items[i]);
    }
    history_find_steps(it->plot.arena, &it->history);
    return true;
}

static bool choose_style(struct plotting *it, struct error *error)
{
    const char *names[MAX_STYLES + 1] = {NULL};
    for (int i = 0; STYLES[i].name != NULL; i++)
        names[i] = STYLES[i].name;
    int style = 0;
    if (!option_choice("style", it->options[STYLE], names, &style, error))
        return false;
    it->plot.style = &STYLES[style];
    return true;
}

static int draw(struct plotting *it)
{
    struct plot_context *const plot = &it->plot;
    const bool in_place = it->folders.count == 1 && it->words.count == 0 &&
                          it->options[OUT] == NULL && it->options[LABEL] == NULL;
    plot->folder = in_place                   ? it->folders.items[0]
                   : it->options[OUT] != NULL ? it->options[OUT]
                                              : DEFAULT_FOLDER;
    if (plot->view.x == NULL)
        plot->view.x = is_scaling_study(it) ? "nodes"
                       : plot->runs.count > MAX_OVERLAID && history_entries(plot).count > 0 ? "run"
                                                                                            : NULL;
    struct error error;
    if ((in_place && !derived_write_tables(plot->runs.items, plot->folder, &error)) ||
        !derived_write_plot(plot, &error))
        return complain(EXIT_FAILED, "%s", error.text);
    if (!view_options_all_used(&plot->view, &error))
        return complain(EXIT_USAGE, "%s", error.text);
    printf("%s/report.html\n", plot->folder);
    return EXIT_FINE;
}

int command_plot(const struct catalog *catalog, int count, char **arguments)
{
    struct arena arena = {0};
    struct plotting it = {.plot = {.arena = &arena, .catalog = catalog, .history = &it.history}};
    struct error error;
    int first = 0;
    const bool parsed = options_parse(count, arguments, OPTIONS, it.options, &first, &error);
    for (int i = first; i < count; i++) {
        const bool is_run = access(arena_format(&arena, "%s/run.json", arguments[i]), F_OK) == 0;
        struct texts *const list = is_run ? &it.folders : &it.words;
        APPEND(&arena, list, arguments[i]);
    }
    const bool is_ready = parsed && choose_style(&it, &error) && load_runs(&it, &error) &&
                          check_words(&it, &error) && label_runs(&it, &error) &&
                          (it.words.count == 0 || selection_apply(&it.plot, it.words, &error)) &&
                          view_options_parse(it.options + VIEW, &it.plot, &error);
    const int status = is_ready ? draw(&it) : complain(EXIT_USAGE, "%s", error.text);
    free((char *)it.options[LABEL]);
    free((char *)it.options[VIEW + VIEW_RENAME]);
    FOR_EACH (struct summary, summary, it.plot.runs)
        summary_release(summary);
    arena_release(&arena);
    return status;
}

#include "harness/cli/selection.h"

#include "common/suggest.h"
#include "harness/cases/grammar.h"
#include "harness/output/metrics.h"

struct selection {
    struct texts benchmarks, settings;
    const char *x, *y, *series;
};

static struct selection sort_words(const struct plot_context *plot, struct texts words)
{
    struct arena *const arena = plot->arena;
    struct selection it = {0};
    for (char **word = arena_adopt(arena, text_words(texts_join(arena, words, " "))); *word != NULL;
         word++) {
        const struct benchmark *const benchmark = catalog_benchmark(plot->catalog, *word);
        const char **const choice = strncasecmp(*word, "x=", 2) == 0        ? &it.x
                                    : strncasecmp(*word, "y=", 2) == 0      ? &it.y
                                    : strncasecmp(*word, "series=", 7) == 0 ? &it.series
                                                                            : NULL;
        if (benchmark != NULL) {
            texts_add_once(arena, &it.benchmarks, "%s", benchmark->name);
        } else if (choice != NULL) {
            text_lower(*word);
            *choice = strchr(*word, '=') + 1;
        } else {
            APPEND(arena, &it.settings, *word);
        }
    }
    if (it.benchmarks.count > 0)
        return it;
    FOR_EACH_POINTER (const struct entry, entry, plot->entries) {
        if (texts_find(it.benchmarks, entry->spec.benchmark) < 0)
            APPEND(arena, &it.benchmarks, entry->spec.benchmark);
    }
    return it;
}

static bool check_key(struct sweeps sweeps, const char *name, struct error *error)
{
    struct suggestion suggestion = {.typed = name};
    suggestion_offer(&suggestion, "run");
    FOR_EACH (const struct sweep, sweep, sweeps) {
        for (int i = 0; parameter_at(sweep->benchmark->keys, i) != NULL; i++)
            suggestion_offer(&suggestion, parameter_at(sweep->benchmark->keys, i)->name);
    }
    return strcmp(suggestion.nearest, name) == 0 ||
           FAIL(error, "unknown key '%.80s'; the nearest is '%s'", name, suggestion.nearest);
}

/* A metric that is named like a quantity of every case needs its prefix. */
static bool set_metric(struct plot_context *plot, const char *y, struct error *error)
{
    const bool has_prefix = strncmp(y, METRIC_PREFIX, strlen(METRIC_PREFIX)) == 0;
    const struct texts names = metric_names(plot->arena, plot->entries);
    plot->view.y = Y_METRIC;
    for (int i = 0; i < EFFICIENCY_COUNT; i++) {
        plot->view.metric = EFFICIENCY_WORDS[i];
        if (strcmp(y, EFFICIENCY_KEYS[i]) == 0)
            return true;
    }
    plot->view.metric = y + (has_prefix ? strlen(METRIC_PREFIX) : 0);
    return texts_find(names, plot->view.metric) >= 0 ||
           FAIL(error,
                "y is rate, seconds, percent_of_peak, speedup, efficiency, load_balance, "
                "communication_efficiency, parallel_efficiency, serialisation_efficiency or "
                "transfer_efficiency, not '%.80s'%s%s",
                y, names.count > 0 ? "; or a metric: " : "", texts_join(plot->arena, names, ", "));
}

static bool has_metric(const struct plot_context *plot, struct error *error)
{
    FOR_EACH_POINTER (const struct entry, entry, plot->entries) {
        if (metric_measured(entry, plot->view.metric) != NULL)
            return true;
    }
    return FAIL(error, "no selected case has a value for the metric %s", plot->view.metric);
}

static bool set_view(struct plot_context *plot, const struct selection *it, struct sweeps sweeps,
                     struct error *error)
{
    bool good = it->x == NULL || check_key(sweeps, it->x, error);
    for (char *rest = arena_text(plot->arena, it->series); good && rest != NULL;)
        good = check_key(sweeps, strsep(&rest, ","), error);
    plot->view = (struct view){.x = it->x, .series = it->series};
    if (it->y != NULL)
        plot->view.y =
            Y_RATE +
            texts_find(TEXTS("rate", "seconds", "percent_of_peak", "speedup", "efficiency"), it->y);
    return good && (it->y == NULL || plot->view.y != Y_DEFAULT || set_metric(plot, it->y, error));
}

static bool is_selected(struct sweeps sweeps, const struct case_spec *spec)
{
    FOR_EACH (const struct sweep, sweep, sweeps) {
        if (strcmp(spec->benchmark, sweep->benchmark->name) == 0)
            return sweep_selects(sweep, &spec->params);
    }
    return false;
}

static bool has_speedup(const struct plot_context *plot, struct error *error)
{
    const char *reason = "no cases differ only in their ranks or threads";
    FOR_EACH_POINTER (const struct entry, entry, plot->entries) {
        if (entry_has_speedup(entry))
            return true;
        reason = entry->study != NULL ? entry->study->reason : reason;
    }
    return FAIL(error, "there is no speed-up or efficiency to draw, since %s", reason);
}

bool selection_apply(struct plot_context *plot, struct texts words, struct error *error)
{
    const struct selection it = sort_words(plot, words);
    struct sweeps sweeps = {0};
    if (!sweeps_from_settings(plot->arena, plot->catalog, it.benchmarks, it.settings, &sweeps,
                              error) ||
        !set_view(plot, &it, sweeps, error))
        return false;
    struct entries selected = {0};
    FOR_EACH_POINTER (const struct entry, entry, plot->entries) {
        if (is_selected(sweeps, &entry->spec))
            APPEND(plot->arena, &selected, entry);
    }
    plot->entries = selected;
    return (selected.count > 0 || FAIL(error, "no case is selected")) &&
           (plot->view.y != Y_METRIC || has_metric(plot, error)) &&
           (!view_shows_scaling(&plot->view) || has_speedup(plot, error));
}

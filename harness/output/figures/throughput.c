/* Sorts a benchmark's cases into the pages of its figures of rate, latency, history and links. */
#include "harness/output/figures/figures.h"

#include "common/numbers.h"
#include "harness/analysis/tolerance.h"
#include "harness/output/figures/history.h"
#include "harness/output/figures/throughput_page.h"
#include "harness/output/metrics.h"

/* The x axis is the size, unless no curve would have two points and the number of ranks varies. */
static const char *usual_x(struct curve_source source)
{
    bool has_size = false;
    FOR_EACH_POINTER (const struct entry, entry, source.entries)
        has_size |= benchmark_size(source.benchmark, &entry->spec.params) > 0;
    source.x = NULL;
    if (has_size && curves_group(&source, NULL, false).count < source.entries.count)
        return NULL;
    source.x = "ranks";
    return !has_size || curves_group(&source, NULL, false).count < source.entries.count ? "ranks"
                                                                                        : NULL;
}

static bool draw_subject(struct curve_figure *figure, const char *subject, bool more_follow,
                         struct error *error)
{
    curves_place(&figure->source, figure->plot);
    const struct entry_groups curves =
        curves_group(&figure->source, figure->plot->view.series, false);
    for (int64_t next = 0; next < curves.count && figure->pages < MAX_PAGES; next += MAX_SERIES) {
        const struct page_curves page = {.items = curves.items + next,
                                         .count = smaller(MAX_SERIES, curves.count - next)};
        if (!throughput_draw_page(figure, subject, page,
                                  more_follow || next + page.count < curves.count, error))
            return false;
    }
    return true;
}

static bool draw_entries(struct curve_figure *figure, struct entries entries, struct error *error)
{
    const struct view *const view = &figure->plot->view;
    figure->source.entries = entries;
    figure->source.x = view->x != NULL ? view->x : usual_x(figure->source);
    if (view->series == NULL)
        return draw_subject(figure, "", false, error);
    const struct entry_groups subjects = curves_group(&figure->source, view->series, true);
    for (int64_t i = 0; i < subjects.count; i++) {
        figure->source.entries = subjects.items[i].entries;
        if (!draw_subject(figure, subjects.items[i].name, i + 1 < subjects.count, error))
            return false;
    }
    return true;
}

/* Cases on a named network have their own figures. They appear here only where they form a curve,
 * and on a separate page, because their rates are on another scale. */
static struct entry_groups sort_by_scale(const struct view *view, const struct curve_source *source)
{
    struct entry_groups groups = {0};
    struct curve_source networked = {.arena = source->arena, .benchmark = source->benchmark};
    FOR_EACH_POINTER (const struct entry, entry, source->entries) {
        if (view->x == NULL && entry->details.network != NULL)
            APPEND(source->arena, &networked.entries, entry);
        else
            entry_groups_add(source->arena, &groups,
                             view->y == Y_METRIC
                                 ? text_or_empty(metric_measured(entry, view->metric)->unit)
                                 : entry->rate.unit,
                             entry);
    }
    const struct entry_groups curves = curves_group(&networked, NULL, false);
    FOR_EACH (const struct entry_group, curve, curves) {
        if (!curves_has_extent(&networked, curve->entries))
            continue;
        FOR_EACH_POINTER (const struct entry, entry, curve->entries)
            entry_groups_add(source->arena, &groups, "networked", entry);
    }
    return groups;
}

static void keep_those_with_metric(struct curve_figure *figure)
{
    const struct entries all = figure->source.entries;
    figure->source.entries = (struct entries){0};
    FOR_EACH_POINTER (const struct entry, entry, all) {
        if (metric_measured(entry, figure->plot->view.metric) != NULL)
            APPEND(figure->plot->arena, &figure->source.entries, entry);
        else
            figure->without_metric++;
    }
}

/* People think of such a program's time, and not of its runs a second. */
static bool counts_only_runs(struct entries entries)
{
    bool only_runs = true;
    FOR_EACH_POINTER (const struct entry, entry, entries)
        only_runs &= entry->basis != BASIS_IMPORTED && strcmp(entry->rate.unit, "runs/s") == 0;
    return only_runs;
}

static int count_left_out(const struct plot_context *plot, const struct benchmark *benchmark)
{
    int count = 0;
    FOR_EACH_POINTER (const struct entry, entry, plot->entries)
        count += !entry_is_ok(entry) && strcmp(entry->spec.benchmark, benchmark->name) == 0;
    return count;
}

bool figure_throughput(const struct plot_context *plot, const struct benchmark *benchmark,
                       struct error *error)
{
    const struct view *const view = &plot->view;
    const bool is_history = view_has_x(view, "run");
    if (view->x != NULL && !is_history && parameter_named(benchmark->keys, view->x) == NULL)
        return true;
    struct curve_figure figure = {.plot = plot,
                                  .source = curves_of(plot, benchmark),
                                  .y = view->y != Y_DEFAULT ? view->y : Y_RATE};
    if (figure_scaling_is_main(view))
        return true;
    if (view_shows_scaling(view))
        figure.source.entries =
            entries_where(plot->arena, figure.source.entries, entry_has_speedup);
    if (view->y == Y_DEFAULT && view->y_axis.max == 0 && counts_only_runs(figure.source.entries))
        figure.y = Y_SECONDS;
    if (figure.y == Y_METRIC)
        keep_those_with_metric(&figure);
    if (figure.y == Y_PERCENT)
        figure.source.entries = entries_where(plot->arena, figure.source.entries, entry_has_peak);
    figure.left_out = count_left_out(plot, benchmark);
    struct entries latencies = {0};
    FOR_EACH_POINTER (const struct entry, entry, figure.source.entries) {
        if (view->y == Y_DEFAULT && !is_history && benchmark->presentation.shows_latency != NULL &&
            benchmark->presentation.shows_latency(&entry->spec.params))
            APPEND(plot->arena, &latencies, entry);
    }
    const struct entry_groups groups = sort_by_scale(view, &figure.source);
    FOR_EACH (const struct entry_group, group, groups) {
        if (!draw_entries(&figure, group->entries, error))
            return false;
    }
    figure.y = Y_SECONDS;
    figure.of_latencies = true;
    figure.pages = 0;
    return latencies.count == 0 || draw_entries(&figure, latencies, error);
}

/* The same along the runs, for the cases that three or more of them share. */
bool figure_history(const struct plot_context *plot, const struct benchmark *benchmark,
                    struct error *error)
{
    struct plot_context over_time = *plot;
    over_time.entries = history_entries(plot);
    over_time.view = (struct view){.x = "run",
                                   .y = plot->view.y,
                                   .metric = plot->view.metric,
                                   .series = plot->view.series,
                                   .renames = plot->view.renames};
    return figure_throughput(&over_time, benchmark, error);
}

/* The cases of the sweeps over a key of the links, and those that do the same work on the same
 * network in another way, such as a single case on the testbed. */
static struct entries swept_entries(struct curve_source source, enum link_key key)
{
    const struct entries all = source.entries;
    source.x = LINK_KEY_NAMES[key];
    source.entries = (struct entries){0};
    FOR_EACH_POINTER (const struct entry, entry, all) {
        if (link_key_value(key, entry) > 0)
            APPEND(source.arena, &source.entries, entry);
    }
    struct entries swept = {0};
    const struct entry_groups works = curves_group(&source, "link_latency," BACKEND_KEYS, true);
    FOR_EACH (const struct entry_group, work, works) {
        source.entries = work->entries;
        const struct entry_groups curves = curves_group(&source, NULL, false);
        bool is_swept = false;
        FOR_EACH (const struct entry_group, curve, curves)
            is_swept |= curves_has_extent(&source, curve->entries);
        for (int64_t i = 0; is_swept && i < work->entries.count; i++)
            APPEND(source.arena, &swept, work->entries.items[i]);
    }
    return swept;
}

/* The time against each key of the links that was swept. */
bool figure_link_sweeps(const struct plot_context *plot, const struct benchmark *benchmark,
                        struct error *error)
{
    struct plot_context along_key = *plot;
    along_key.view = (struct view){.renames = plot->view.renames};
    bool good = true;
    for (enum link_key key = 0; good && key < LINK_KEY_COUNT; key++) {
        struct curve_figure figure = {&along_key, curves_of(plot, benchmark), Y_SECONDS,
                                      .of_link_key = true,
                                      .left_out = count_left_out(plot, benchmark)};
        figure.source.entries = swept_entries(figure.source, key);
        figure.source.x = LINK_KEY_NAMES[key];
        good =
            draw_subject(&figure, key == LINK_RATE ? "by the links' rate" : "by the links' latency",
                         false, error);
    }
    return good;
}

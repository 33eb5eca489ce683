/* Sorts a benchmark's cases into the pages of its figures of rate, latency and history. */
#include "harness/output/figures/kinds.h"

#include "harness/cases/keys.h"
#include "harness/output/figures/throughput_page.h"

#include <string.h>

/* The x axis is the size, unless no curve would have two points and the number of ranks varies. */
static void choose_x(struct curve_source *source)
{
    const struct curve_source by_ranks = {
        .benchmark = source->benchmark, .entries = source->entries, .x = "ranks"};
    json_t *const by_size = curves_group(source, NULL, false);
    json_t *const scaling = curves_group(&by_ranks, NULL, false);
    const size_t count = json_array_size(source->entries);
    bool has_size = false;
    for (size_t i = 0; i < count; i++)
        has_size |=
            source->benchmark->size(entry_get(json_array_get(source->entries, i), "params")) > 0;
    if (!has_size || (json_object_size(by_size) == count && json_object_size(scaling) < count))
        *source = by_ranks;
    json_decref(by_size);
    json_decref(scaling);
}

static bool draw_entries(struct curve_figure *figure, const json_t *entries, struct error *error)
{
    const struct view *const view = &figure->plot->view;
    figure->source.entries = entries;
    figure->source.x = view->x;
    if (view->x == NULL)
        choose_x(&figure->source);
    json_t *const subjects = view->series != NULL
                                 ? curves_group(&figure->source, view->series, true)
                                 : json_pack("{s:O}", "", entries);
    bool good = true;
    size_t left = json_object_size(subjects);
    const char *subject = NULL;
    json_t *of_subject = NULL;
    json_object_foreach (subjects, subject, of_subject) {
        figure->source.entries = of_subject;
        json_t *const curves = curves_group(&figure->source, view->series, false);
        left--;
        for (void *place = json_object_iter(curves); good && place && figure->pages < MAX_PAGES;)
            good = throughput_draw_page(figure, subject, curves, &place, left > 0, error);
        json_decref(curves);
    }
    json_decref(subjects);
    return good;
}

/* Cases on a named network have their own figures. They appear here only where they form a curve,
 * and on a separate page, because their rates are on another scale. */
static json_t *sort_by_scale(const struct curve_figure *figure, const json_t *entries)
{
    json_t *const groups = json_object();
    json_t *const networked = json_array();
    size_t index = 0;
    const json_t *entry = NULL;
    json_array_foreach (entries, index, entry) {
        if (figure->plot->view.x == NULL && entry_get(entry, "details.network") != NULL)
            json_array_append(networked, (json_t *)entry);
        else
            group_add(groups, entry_text(entry, "rate.unit"), entry);
    }
    const struct curve_source source = {.benchmark = figure->source.benchmark,
                                        .entries = networked};
    json_t *const curves = curves_group(&source, NULL, false);
    const char *title = NULL;
    const json_t *curve = NULL;
    json_object_foreach (curves, title, curve) {
        if (!curves_has_extent(&source, curve))
            continue;
        for (size_t i = 0; i < json_array_size(curve); i++)
            group_add(groups, "networked", json_array_get(curve, i));
    }
    json_decref(curves);
    json_decref(networked);
    return groups;
}

bool figure_throughput(const struct plot_context *plot, const struct benchmark *benchmark,
                       struct error *error)
{
    const struct view *const view = &plot->view;
    if (view->x != NULL && strcmp(view->x, "run") != 0 &&
        benchmark_parameter_named(benchmark, view->x) == NULL)
        return true;
    struct curve_figure figure = {
        .plot = plot,
        .source = {.benchmark = benchmark},
        .y = view->y == NULL || strcmp(view->y, "rate") == 0 ? RATE
             : strcmp(view->y, "seconds") == 0               ? SECONDS
                                                             : PERCENT,
        .suffix = view->x != NULL && strcmp(view->x, "run") == 0 ? "-history" : ""};
    json_t *const entries =
        entries_with(plot->entries, benchmark, y_quantity_path(figure.y), &figure.left_out);
    json_t *const groups = sort_by_scale(&figure, entries);
    json_t *const latencies = json_array();
    size_t index = 0;
    json_t *entry = NULL;
    json_array_foreach (entries, index, entry) {
        if (view->y == NULL && *figure.suffix == '\0' && benchmark->shows_latency != NULL &&
            benchmark->shows_latency(entry_get(entry, "params")))
            json_array_append(latencies, entry);
    }
    bool good = true;
    const char *group = NULL;
    json_object_foreach (groups, group, entry)
        good = good && draw_entries(&figure, entry, error);
    figure = (struct curve_figure){.plot = plot,
                                   .source = figure.source,
                                   .y = SECONDS,
                                   .suffix = "-latency",
                                   .left_out = figure.left_out};
    good = good && (json_array_size(latencies) == 0 || draw_entries(&figure, latencies, error));
    json_decref(latencies);
    json_decref(groups);
    json_decref(entries);
    return good;
}

bool figure_history(const struct plot_context *plot, const struct benchmark *benchmark,
                    struct error *error)
{
    bool has_three_runs = false;
    for (size_t i = 0; i < json_array_size(plot->entries); i++)
        has_three_runs |= entry_number(json_array_get(plot->entries, i), "run_number") >= 2;
    struct plot_context over_time = *plot;
    over_time.view = (struct view){
        .x = "run", .y = plot->view.y, .series = plot->view.series, .renames = plot->view.renames};
    return !has_three_runs || figure_throughput(&over_time, benchmark, error);
}

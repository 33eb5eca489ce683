/* A benchmark's rate under its peak, or its time over the least, against its size or any key. */
#include "harness/output/figures/kinds.h"

#include "common/memory.h"
#include "common/numbers.h"
#include "harness/cases/keys.h"
#include "harness/output/figures/curves.h"
#include "harness/output/figures/lines.h"

#include <stdlib.h>
#include <string.h>

enum y_quantity { RATE, SECONDS, PERCENT };

/* One figure of curves, which may take several pages. */
struct curve_figure {
    const struct plot_context *plot;
    struct curve_source source;
    enum y_quantity y;
    const char *suffix; /* of the file's name */
    int left_out;       /* failed or skipped */
    int pages;
};

static struct point point_of(const struct curve_figure *figure, const json_t *entry, bool peak)
{
    static const char *const PATHS[][3] = {
        [RATE] = {"rate.value", "rate.low", "rate.high"},
        [SECONDS] = {"seconds.median", "seconds.low", "seconds.high"},
        [PERCENT] = {"percent_of_peak", "percent_spread.low", "percent_spread.high"}};
    const char *const *const paths = PATHS[figure->y];
    const double share = entry_number(entry, "rate.value") / entry_number(entry, "peak.value");
    const double y = entry_number(entry, paths[0]);
    if (peak)
        return curves_point(&figure->source, entry, figure->y == RATE ? y / share : y * share);
    struct point point = curves_point(&figure->source, entry, y);
    point.low = entry_number(entry, paths[1]);
    point.high = entry_number(entry, paths[2]);
    return point;
}

static void add_curve(struct chart *chart, const struct curve_figure *figure, const char *title,
                      int series, const json_t *entries)
{
    for (int peak = 0; peak < (figure->y == PERCENT ? 1 : 2); peak++) {
        struct curve *const curve =
            chart_add(chart, peak ? "" : title, peak ? STROKE_PEAK : STROKE_DATA, series);
        curve->basis = basis_named(entry_text(json_array_get(entries, 0), "basis"));
        for (size_t i = 0; i < json_array_size(entries); i++)
            curve_add(curve, point_of(figure, json_array_get(entries, i), peak));
    }
}

static char *note_of(const struct curve_figure *figure, const char *subject, int64_t curves_left)
{
    static const char *const PEAKS[] = {[RATE] = "Dotted, or a plus: the peak of each. ",
                                        [SECONDS] = "Dotted, or a plus: the least for each. ",
                                        [PERCENT] = ""};
    char left_out[64] = "";
    char more[64] = "";
    if (figure->left_out > 0)
        snprintf(left_out, sizeof left_out, "Not shown: %d failed or skipped. ", figure->left_out);
    if (figure->pages == MAX_PAGES - 1 && curves_left > 0)
        snprintf(more, sizeof more, "Not drawn: more curves; select them with key=value.");
    return text_format("%s%s%s%s%s", subject, *subject != '\0' ? ". " : "", PEAKS[figure->y],
                       left_out, more);
}

/* Draws the next curves from *place on, and moves it. */
static bool draw_page(struct curve_figure *figure, const char *subject, json_t *curves,
                      void **place, bool more_follow, struct error *error)
{
    static const char *const CAPTIONS[] = {"rate under the peak", "time over the least",
                                           "percent of peak"};
    const struct benchmark *const benchmark = figure->source.benchmark;
    const char *const unit = entry_text(json_array_get(figure->source.entries, 0), "rate.unit");
    const struct axis axes[] = {[RATE] = {"", unit, SCALE_AUTOMATIC},
                                [SECONDS] = {"time", "s", SCALE_AUTOMATIC},
                                [PERCENT] = {"percent of peak", NULL, SCALE_AUTOMATIC}};
    struct chart chart = {curves_x_axis(&figure->source), .y = axes[figure->y]};
    for (int series = 0; series < MAX_SERIES && *place != NULL; series++) {
        const char *const title = json_object_iter_key(*place);
        const json_t *const entries = json_object_iter_value(*place);
        char *const named = text_format(*title == '\0' ? "%s" : "%s (%s)", benchmark->name, title);
        const bool is_bare = *title == '\0' || entry_is(json_array_get(entries, 0), "basis", title);
        add_curve(&chart, figure, is_bare ? named : title, series, entries);
        free(named);
        *place = json_object_iter_next(curves, *place);
    }
    char *const note = note_of(figure, subject, *place != NULL || more_follow);
    char *const stem = text_format("%s%s", benchmark->name, figure->suffix);
    char *const name = page_name(stem, figure->pages++);
    char *const caption = text_format("%s: %s", benchmark->name, CAPTIONS[figure->y]);
    chart.note = note;
    const bool good = chart_draw(&chart, figure->plot, name, caption, error);
    free(caption);
    free(name);
    free(stem);
    free(note);
    return good;
}

/* The x axis is the size, unless no curve would have two points and the number of ranks varies. */
static void choose_x(struct curve_source *source)
{
    const struct curve_source by_ranks = {source->benchmark, source->entries, "ranks"};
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
            good = draw_page(figure, subject, curves, &place, left > 0, error);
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
    const struct curve_source source = {figure->source.benchmark, networked, NULL};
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
    json_t *const entries = entries_with(plot->entries, benchmark, "rate", &figure.left_out);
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
    over_time.view.x = "run";
    return !has_three_runs || figure_throughput(&over_time, benchmark, error);
}

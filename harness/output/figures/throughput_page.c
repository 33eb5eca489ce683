#include "harness/output/figures/throughput_page.h"

#include "common/memory.h"
#include "harness/output/figures/bars.h"
#include "harness/output/figures/lines.h"
#include "harness/output/figures/peaks.h"
#include "harness/output/wording.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static const struct quantity {
    const char *value, *low, *high; /* paths in an entry */
    const char *label, *bound;
} QUANTITIES[] = {
    [RATE] = {"rate.value", "rate.low", "rate.high", .label = "rate", .bound = "peak"},
    [SECONDS] = {"seconds.median", "seconds.low", "seconds.high", .label = "time",
                 .bound = "bound"},
    [PERCENT] = {"percent_of_peak", "percent_spread.low", "percent_spread.high",
                 .label = "percent of peak"},
};

const char *y_quantity_path(enum y_quantity y)
{
    return QUANTITIES[y].value;
}

static struct point point_of(const struct curve_figure *figure, const json_t *entry)
{
    const struct quantity *const quantity = &QUANTITIES[figure->y];
    struct point point = curves_point(&figure->source, entry, entry_number(entry, quantity->value));
    point.low = entry_number(entry, quantity->low);
    point.high = entry_number(entry, quantity->high);
    return point;
}

/* A case that is its own peak, as a ceiling is, has no second one to draw. */
static bool has_peak(const struct curve_figure *figure, const json_t *entry)
{
    return figure->y != PERCENT && entry_is_set(entry, "peak") &&
           fabs(entry_number(entry, "percent_of_peak") - 100) > 1e-6;
}

/* The entry's peak with its interval, as a rate or as the time at that rate. */
static struct point peak_of(const struct curve_figure *figure, const json_t *entry)
{
    const double amount = entry_number(entry, "rate.value") * entry_number(entry, "seconds.median");
    const double value = entry_number(entry, "peak.value");
    const double low = entry_is_set(entry, "peak.low") ? entry_number(entry, "peak.low") : value;
    const double high = fmax(value, entry_number(entry, "peak.high"));
    struct point point =
        curves_point(&figure->source, entry, figure->y == RATE ? value : amount / value);
    point.low = figure->y == RATE ? low : amount / high;
    point.high = figure->y == RATE ? high : amount / low;
    point.is_unstable = false;
    return point;
}

static void add_curve(struct chart *chart, struct chart *peaks, const struct curve_figure *figure,
                      const char *title, const json_t *entries)
{
    const json_t *const first = json_array_get(entries, 0);
    const bool is_bare = *title == '\0' || entry_is(first, "basis", title);
    char *const named =
        text_format(*title == '\0' ? "%s" : "%s (%s)", figure->source.benchmark->name, title);
    struct curve *const curve =
        chart_add(chart, is_bare ? named : title, STROKE_DATA, chart->count);
    struct curve *const peak =
        chart_add(peaks, view_name(&figure->plot->view, curve->title), STROKE_PEAK, curve->series);
    curve->basis = peak->basis = basis_named(entry_text(first, "basis"));
    size_t index = 0;
    const json_t *entry = NULL;
    json_array_foreach (entries, index, entry) {
        curve_add(curve, point_of(figure, entry));
        if (has_peak(figure, entry))
            curve_add(peak, peak_of(figure, entry));
    }
    free(named);
}

static const char *unit_of(const struct curve_figure *figure)
{
    const char *const of_rate = entry_text(json_array_get(figure->source.entries, 0), "rate.unit");
    return figure->y == RATE ? of_rate : figure->y == SECONDS ? "s" : NULL;
}

/* The user's title and axes are for the figure that they chose, and not for its twin of latencies.
 */
static bool is_main(const struct curve_figure *figure)
{
    return strcmp(figure->suffix, "-latency") != 0;
}

static bool draw_curves(const struct curve_figure *figure, json_t *curves,
                        struct figure_texts texts, struct error *error)
{
    struct chart chart = {.x = curves_x_axis(&figure->source),
                          .y = {.label = QUANTITIES[figure->y].label, .unit = unit_of(figure)}};
    if (is_main(figure)) {
        chart.x.choice = figure->plot->view.x_axis;
        chart.y.choice = figure->plot->view.y_axis;
    }
    if (chart.x.choice.spacing == SPACING_LOGARITHMIC && chart.x.scale == SCALE_STEPS)
        return FAIL(error, "--xscale log needs sizes or counts above zero, and x is %s",
                    chart.x.label);
    struct chart peaks = {0};
    const char *title = NULL;
    const json_t *entries = NULL;
    json_object_foreach (curves, title, entries)
        add_curve(&chart, &peaks, figure, title, entries);
    peaks_add(&chart, &peaks, QUANTITIES[figure->y].bound);
    return chart_draw(&chart, figure->plot, texts, error);
}

/* For cases that form no curve. Each bar is stacked up to the peak, or on top of the bound. */
static bool draw_bars(const struct curve_figure *figure, json_t *curves, struct figure_texts texts,
                      struct error *error)
{
    struct bars bars = {.threshold = figure->y == PERCENT ? 100 : 0};
    double highest = 0;
    const char *title = NULL;
    const json_t *entries = NULL;
    json_object_foreach (curves, title, entries)
        highest = fmax(highest, point_of(figure, json_array_get(entries, 0)).high);
    struct short_text unit = {""};
    const double scale = figure->y != PERCENT ? typeset_scale(highest, unit_of(figure), &unit) : 1;
    bool any_peak = false;
    json_object_foreach (curves, title, entries) {
        const json_t *const entry = json_array_get(entries, 0);
        const struct point point = point_of(figure, entry);
        const double peak = has_peak(figure, entry) ? peak_of(figure, entry).y : point.y;
        struct bar *const bar =
            bars_add_entry(&bars, figure->plot->catalog, entry,
                           (figure->y == RATE ? fmax(point.y, peak) : point.y) / scale);
        bar->low = point.low / scale;
        bar->high = point.high / scale;
        bar->parts[0] = fmin(point.y, figure->y == RATE ? INFINITY : peak) / scale;
        bar->parts[1] = bar->value - bar->parts[0];
        snprintf(bar->note, sizeof bar->note, has_peak(figure, entry) ? "%.3g of %.3g" : "%.3g",
                 point.y / scale, peak / scale);
        if (figure->y == SECONDS)
            snprintf(bar->note, sizeof bar->note, "%.3g", point.y / scale);
        any_peak |= has_peak(figure, entry);
    }
    if (any_peak) {
        bars.part_names[0] = figure->y == RATE ? "reached" : "bound";
        bars.part_names[1] = figure->y == RATE ? "up to the peak" : "time beyond it";
    }
    char *const label = text_format(figure->y != PERCENT ? "%s (%s)" : "%s",
                                    QUANTITIES[figure->y].label, unit.text);
    bars.axis_label = label;
    const bool good = bars_draw(&bars, figure->plot, texts, error);
    free(label);
    return good;
}

static char *note_of(const struct curve_figure *figure, bool has_curves, bool more_follow)
{
    json_t *const sentences = json_array();
    if (has_curves && figure->y != PERCENT)
        texts_add_once(sentences, "Whiskers and bands give the spread of the launches.");
    else
        texts_add_once(sentences, "Whiskers give the spread of the launches.");
    if (figure->left_out > 0)
        texts_add_once(sentences, "Not shown: %d failed or skipped.", figure->left_out);
    if (figure->pages == MAX_PAGES - 1 && more_follow)
        texts_add_once(sentences, "More curves found no room; select them with key=value.");
    char *const note = text_join(sentences, " ");
    json_decref(sentences);
    return note;
}

static char *heading_of(const struct curve_figure *figure, const char *subject)
{
    const char *const label = QUANTITIES[figure->y].label;
    if (figure->plot->view.title != NULL && is_main(figure))
        return text_format("%s", figure->plot->view.title);
    return text_format("%c%s of the benchmark %s%s%s", toupper(*label), label + 1,
                       figure->source.benchmark->name, *subject != '\0' ? ": " : "", subject);
}

bool throughput_draw_page(struct curve_figure *figure, const char *subject, json_t *curves,
                          void **place, bool more_follow, struct error *error)
{
    json_t *const of_page = json_object();
    bool has_curves = false;
    for (; json_object_size(of_page) < MAX_SERIES && *place != NULL;
         *place = json_object_iter_next(curves, *place)) {
        json_object_set(of_page, json_object_iter_key(*place), json_object_iter_value(*place));
        has_curves |= json_array_size(json_object_iter_value(*place)) > 1;
    }
    const json_t *const first =
        json_array_get(json_object_iter_value(json_object_iter(of_page)), 0);
    if (figure->pages > 0 && !has_curves && json_object_size(of_page) == 1 &&
        !has_peak(figure, first)) {
        json_decref(of_page); /* one number is no figure, and the table has it */
        return true;
    }
    char *const heading = heading_of(figure, subject);
    char *const note = note_of(figure, has_curves, *place != NULL || more_follow);
    char *const stem = text_format("%s%s", figure->source.benchmark->name, figure->suffix);
    char *const name = page_name(stem, figure->pages++);
    const struct view *const view = &figure->plot->view;
    const struct figure_texts texts = {.name = name,
                                       .heading = heading,
                                       .note = note,
                                       .shows_heading = view->title != NULL && is_main(figure)};
    const bool good =
        has_curves
            ? draw_curves(figure, of_page, texts, error)
            : (!is_main(figure) || !view_sets_axes(view) ||
               FAIL(error, "the cases of %s form no curve, so it has no axes to set: select others",
                    name)) &&
                  draw_bars(figure, of_page, texts, error);
    free(name);
    free(stem);
    free(note);
    free(heading);
    json_decref(of_page);
    return good;
}

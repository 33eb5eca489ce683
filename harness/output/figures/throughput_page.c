#include "harness/output/figures/throughput_page.h"

#include "harness/output/figures/bars.h"
#include "harness/output/figures/history.h"
#include "harness/output/figures/tolerances.h"
#include "harness/output/metrics.h"
#include "harness/output/wording.h"

#include <ctype.h>
#include <math.h>

static const char *const Y_LABELS[] = {[Y_RATE] = "rate",
                                       [Y_SECONDS] = "time",
                                       [Y_PERCENT] = "percent of peak",
                                       [Y_SPEEDUP] = "speed-up",
                                       [Y_EFFICIENCY] = "efficiency in percent"};

static const struct entry_metric *metric_of(const struct curve_figure *figure,
                                            const struct entry *entry)
{
    return metric_measured(entry, figure->plot->view.metric);
}

static struct point point_of(const struct curve_figure *figure, const struct entry *entry)
{
    if (figure->y == Y_RATE)
        return curves_rate_point(&figure->source, entry);
    if (figure->y == Y_SPEEDUP || figure->y == Y_EFFICIENCY)
        return curves_ratio_point(&figure->source, entry,
                                  figure->y == Y_SPEEDUP ? entry->speedup : entry->efficiency,
                                  figure->y == Y_SPEEDUP ? 1 : 100);
    const struct spread *const y = figure->y == Y_METRIC    ? &metric_of(figure, entry)->spread
                                   : figure->y == Y_SECONDS ? &entry->seconds
                                                            : &entry->percent;
    struct point point = curves_point(&figure->source, entry, y->median);
    point.low = y->low;
    point.high = y->high;
    point.is_unstable &= figure->y != Y_METRIC; /* it is said of the time */
    return point;
}

/* A case that is its own peak, as a ceiling is, has no second one to draw. */
static bool has_peak(const struct curve_figure *figure, const struct entry *entry)
{
    return (figure->y == Y_RATE || figure->y == Y_SECONDS) && entry->peak != NULL &&
           fabs(entry->percent.median - 100) > 1e-6;
}

/* The entry's peak with its interval, as a rate or as the time at that rate. */
static struct point peak_of(const struct curve_figure *figure, const struct entry *entry)
{
    const struct entry_peak *const peak = entry->peak;
    const double amount = entry->rate.value * entry->seconds.median;
    const double high = fmax(peak->value, peak->high);
    struct point point = curves_point(&figure->source, entry,
                                      figure->y == Y_RATE ? peak->value : amount / peak->value);
    point.low = figure->y == Y_RATE ? peak->low : amount / high;
    point.high = figure->y == Y_RATE ? high : amount / peak->low;
    point.is_unstable = false;
    return point;
}

static void add_curve(struct chart *chart, struct chart *peaks, const struct curve_figure *figure,
                      const struct entry_group *group)
{
    struct arena *const arena = figure->plot->arena;
    const enum basis basis = group->entries.items[0]->basis;
    const char *title = group->name;
    if (*title == '\0' || strcmp(title, BASIS_NAMES[basis]) == 0)
        title = arena_format(arena, *title == '\0' ? "%s" : "%s (%s)",
                             case_title(&group->entries.items[0]->spec), title);
    struct curve *const curve =
        chart_add(arena, chart, title, STROKE_DATA, (int)chart->curves.count);
    struct curve *const peak =
        chart_add(arena, peaks, view_name(&figure->plot->view, title), STROKE_PEAK, curve->series);
    curve->basis = peak->basis = basis;
    FOR_EACH_POINTER (const struct entry, entry, group->entries) {
        curve_add(arena, curve, point_of(figure, entry));
        if (has_peak(figure, entry))
            curve_add(arena, peak, peak_of(figure, entry));
    }
}

/* The unit that gets a prefix; or NULL. */
static const char *unit_of(const struct curve_figure *figure)
{
    if (figure->y == Y_METRIC)
        return strcmp(text_or_empty(metric_of(figure, figure->source.entries.items[0])->unit),
                      "s") == 0
                   ? "s"
                   : NULL;
    return figure->y == Y_RATE      ? figure->source.entries.items[0]->rate.unit
           : figure->y == Y_SECONDS ? "s"
                                    : NULL;
}

/* A metric's unit is the user's own, and may have a prefix already. */
static const char *label_of(const struct curve_figure *figure)
{
    if (figure->y != Y_METRIC)
        return Y_LABELS[figure->y];
    const struct entry_metric *const it = metric_of(figure, figure->source.entries.items[0]);
    return it->unit == NULL || unit_of(figure) != NULL
               ? it->name
               : arena_format(figure->plot->arena, "%s (%s)", it->name, it->unit);
}

/* Only a metric can be zero or less. */
static double lowest_of(const struct curve_figure *figure, struct page_curves curves)
{
    double lowest = INFINITY;
    FOR_EACH (const struct entry_group, curve, curves) {
        FOR_EACH_POINTER (const struct entry, entry, curve->entries)
            lowest = fmin(lowest, point_of(figure, entry).low);
    }
    return lowest;
}

static bool draw_curves(const struct curve_figure *figure, struct page_curves curves,
                        struct figure_texts texts, struct error *error)
{
    const struct plot_context *const plot = figure->plot;
    struct chart chart = {.x = curves_x_axis(&figure->source),
                          .y = {.label = label_of(figure), .unit = unit_of(figure)}};
    if (!figure->of_latencies) {
        chart.x.choice = plot->view.x_axis;
        chart.y.choice = plot->view.y_axis;
    }
    if (chart.x.choice.spacing == SPACING_LOGARITHMIC && chart.x.scale == SCALE_STEPS)
        return FAIL(error, "--xscale log needs sizes or counts above zero, and x is %s",
                    chart.x.label);
    if (lowest_of(figure, curves) <= 0) {
        if (chart.y.choice.spacing == SPACING_LOGARITHMIC)
            return FAIL(error, "--yscale log needs values above zero, and %s has others",
                        chart.y.label);
        chart.y.choice.spacing = SPACING_LINEAR;
    }
    struct chart peaks = {0};
    FOR_EACH (const struct entry_group, curve, curves)
        add_curve(&chart, &peaks, figure, curve);
    const char *const tolerances =
        figure->y == Y_SECONDS
            ? tolerances_add_to_chart(
                  &chart, plot, &figure->source,
                  (struct entry_groups){.items = curves.items, .count = curves.count})
            : NULL;
    if (tolerances != NULL)
        texts.note = arena_format(plot->arena, "%s %s", tolerances, texts.note);
    chart_add_peaks(plot->arena, &chart, peaks.curves, figure->y == Y_RATE ? "peak" : "bound");
    const bool good = (view_has_x(&plot->view, "run") && figure->y != Y_METRIC
                           ? history_draw_chart
                           : chart_draw)(&chart, plot, texts, error);
    FOR_EACH (const struct curve, curve, chart.curves)
        arena_drop(plot->arena, curve->points.items);
    return good;
}

/* For cases that form no curve. Each bar is stacked up to the peak, or on top of the bound. */
static bool draw_bars(const struct curve_figure *figure, struct page_curves curves,
                      struct figure_texts texts, struct error *error)
{
    const struct plot_context *const plot = figure->plot;
    if (!figure->of_latencies && view_sets_axes(&plot->view))
        return FAIL(error, "the cases of %s form no curve, so it has no axes to set: select others",
                    texts.name);
    if (lowest_of(figure, curves) < 0)
        return FAIL(error,
                    "%s is negative, and only a curve can show that: choose its axis with x=KEY",
                    label_of(figure));
    const bool is_rate = figure->y == Y_RATE;
    double highest = 0;
    FOR_EACH (const struct entry_group, curve, curves)
        highest = fmax(highest, point_of(figure, curve->entries.items[0]).high);
    struct short_text unit = {""};
    const double scale =
        unit_of(figure) != NULL ? typeset_scale(highest, unit_of(figure), &unit) : 1;
    struct bars bars = {.axis_label =
                            arena_format(plot->arena, unit_of(figure) != NULL ? "%s (%s)" : "%s",
                                         label_of(figure), unit.text),
                        .threshold = figure->y == Y_PERCENT ? 100 : 0};
    FOR_EACH (const struct entry_group, curve, curves) {
        const struct entry *const entry = curve->entries.items[0];
        const struct point point = point_of(figure, entry);
        const double peak = has_peak(figure, entry) ? peak_of(figure, entry).y : point.y;
        struct bar *const bar =
            bars_add_entry(plot, &bars, entry, (is_rate ? fmax(point.y, peak) : point.y) / scale);
        bar->is_unstable = point.is_unstable;
        bar->low = point.low / scale;
        bar->high = point.high / scale;
        bar->parts[0] = (is_rate ? point.y : fmin(point.y, peak)) / scale;
        bar->parts[1] = bar->value - bar->parts[0];
        bar->note =
            arena_format(plot->arena, is_rate && has_peak(figure, entry) ? "%.3g of %.3g" : "%.3g",
                         point.y / scale, peak / scale);
        if (has_peak(figure, entry)) {
            bars.part_names[0] = is_rate ? "reached" : "bound";
            bars.part_names[1] = is_rate ? "up to the peak" : "time beyond it";
        }
    }
    return bars_draw(&bars, plot, texts, error);
}

static struct figure_texts texts_of(const struct curve_figure *figure, const char *subject,
                                    bool has_bands, bool more_follow)
{
    struct arena *const arena = figure->plot->arena;
    const struct view *const view = &figure->plot->view;
    struct texts sentences = {0};
    texts_add(arena, &sentences, "Whiskers%s give the spread of the launches.",
              has_bands ? " and bands" : "");
    if (figure->left_out > 0)
        texts_add(arena, &sentences, "Not shown: %d failed or skipped.", figure->left_out);
    if (figure->without_metric > 0)
        texts_add(arena, &sentences, "Not shown: %d without this metric.", figure->without_metric);
    if (figure->pages == MAX_PAGES - 1 && more_follow)
        texts_add(arena, &sentences, "More curves found no room; select them with key=value.");
    const char *const name = figure->source.benchmark->name;
    const char *const suffix =
        figure->of_latencies  ? "-latency"
        : figure->of_link_key ? arena_format(arena, "-link-%s", strchr(figure->source.x, '_') + 1)
        : view_has_x(view, "run") ? "-history"
                                  : "";
    const char *const label =
        figure->y == Y_METRIC
            ? arena_format(arena, "%s%s", metric_is_efficiency(view->metric) ? "" : "the metric ",
                           view->metric)
            : Y_LABELS[figure->y];
    const bool has_title = view->title != NULL && !figure->of_latencies;
    return (struct figure_texts){
        .name = page_name(arena, arena_format(arena, "%s%s", name, suffix), figure->pages),
        .heading = has_title ? view->title
                             : arena_format(arena, "%c%s of %s%s%s", toupper(*label), label + 1,
                                            case_title(&figure->source.entries.items[0]->spec),
                                            *subject != '\0' ? ": " : "", subject),
        .note = texts_join(arena, sentences, " "),
        .shows_heading = has_title};
}

bool throughput_draw_page(struct curve_figure *figure, const char *subject,
                          struct page_curves curves, bool more_follow, struct error *error)
{
    bool has_curves = false;
    bool has_peaks = false;
    FOR_EACH (const struct entry_group, curve, curves) {
        has_curves |= curve->entries.count > 1;
        FOR_EACH_POINTER (const struct entry, entry, curve->entries)
            has_peaks |= has_peak(figure, entry);
    }
    if (figure->pages > 0 && !has_curves && curves.count == 1 &&
        !has_peak(figure, curves.items[0].entries.items[0]))
        return true; /* one number is no figure, and the table has it */
    const struct figure_texts texts =
        texts_of(figure, subject, has_curves && has_peaks, more_follow);
    figure->pages++;
    return (has_curves ? draw_curves : draw_bars)(figure, curves, texts, error);
}

/* A benchmark's rate and peak against its size, or against the ranks in a scaling study. Cases
 * that differ in nothing else form a curve. */
#include "harness/figure.h"

#include "common/memory.h"
#include "common/numbers.h"
#include "harness/quantity.h"
#include "harness/summary.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { CURVES_ON_A_PAGE = 8, MOST_TICKS = 9 };

struct chart {
    const struct benchmark *benchmark;
    json_t *entries; /* measured, and all of one unit */
    bool by_ranks;
    int left_out; /* failed or skipped */
    bool latency; /* times in place of rates */
};

struct ordinates {
    double value, low, high, peak;
};

static struct ordinates ordinates_of(const struct chart *chart, const json_t *entry)
{
    const double rate = entry_number(entry, "rate.value");
    const double peak = entry_number(entry, "peak.value");
    const double seconds = entry_number(entry, "seconds.median");
    if (chart->latency)
        return (struct ordinates){seconds, entry_number(entry, "seconds.low"),
                                  entry_number(entry, "seconds.high"), seconds * rate / peak};
    return (struct ordinates){rate, entry_number(entry, "rate.low"),
                              entry_number(entry, "rate.high"), peak};
}

struct point {
    double x;
    const json_t *entry;
};

static bool varies(const json_t *entries, const char *key)
{
    const json_t *const first =
        json_object_get(entry_get(json_array_get(entries, 0), "params"), key);
    for (size_t i = 1; i < json_array_size(entries); i++) {
        if (!json_equal(first,
                        json_object_get(entry_get(json_array_get(entries, i), "params"), key)))
            return true;
    }
    return false;
}

static bool is_on_axis(const struct chart *chart, const struct parameter *key, const json_t *params)
{
    if (!chart->by_ranks)
        return key->role == ROLE_SIZE &&
               (key->implied_by == NULL || param_is_set(params, key->implied_by));
    return strcmp(key->name, "ranks") == 0 || strcmp(key->name, "nodes") == 0 ||
           (key->role == ROLE_SIZE && param_is_set(params, "n_per_rank"));
}

static char *curve_title(const struct chart *chart, const json_t *params, const json_t *varying)
{
    char *title = text_format("%s", "");
    for (size_t i = 0; i < json_array_size(varying); i++) {
        const struct parameter *const key = benchmark_parameter(
            chart->benchmark, (int)json_integer_value(json_array_get(varying, i)));
        if (is_on_axis(chart, key, params) || !param_is_set(params, key->name) ||
            (key->implied_by != NULL && param_is_set(params, key->implied_by)))
            continue;
        char *const value = parameter_format(key, json_object_get(params, key->name));
        char *const longer = text_format("%s%s%s=%s", title, *title ? " " : "", key->name, value);
        free(value);
        free(title);
        title = longer;
    }
    return title;
}

/* An object of title to entries. */
static json_t *group_curves(const struct chart *chart)
{
    json_t *const varying = json_array();
    for (int i = 0; benchmark_parameter(chart->benchmark, i) != NULL; i++) {
        const struct parameter *const key = benchmark_parameter(chart->benchmark, i);
        const bool names_work = key->role == ROLE_WORK || key->role == ROLE_SIZE ||
                                (chart->by_ranks && strcmp(key->name, "n_per_rank") == 0);
        if (names_work && varies(chart->entries, key->name))
            json_array_append_new(varying, json_integer(i));
    }
    json_t *const curves = json_object();
    size_t index = 0;
    json_t *entry = NULL;
    json_array_foreach (chart->entries, index, entry) {
        char *const title = curve_title(chart, entry_get(entry, "params"), varying);
        if (json_object_get(curves, title) == NULL)
            json_object_set_new(curves, title, json_array());
        json_array_append(json_object_get(curves, title), entry);
        free(title);
    }
    json_decref(varying);
    return curves;
}

static int by_x(const void *left, const void *right)
{
    const double a = ((const struct point *)left)->x;
    const double b = ((const struct point *)right)->x;
    return (a > b) - (a < b);
}

static struct point *sorted_points(const struct chart *chart, const json_t *entries)
{
    struct point *const points = allocate((int64_t)json_array_size(entries), sizeof *points);
    for (size_t i = 0; i < json_array_size(entries); i++) {
        const json_t *const params = entry_get(json_array_get(entries, i), "params");
        const double x =
            chart->by_ranks ? param_number(params, "ranks") : chart->benchmark->size(params);
        points[i] = (struct point){fmax(x, 1), json_array_get(entries, i)};
    }
    qsort(points, json_array_size(entries), sizeof *points, by_x);
    return points;
}

/* Ticks stand at measured sizes, thinned until their labels fit. */
static void write_x_axis(const struct figure *figure, const struct chart *chart)
{
    const size_t count = json_array_size(chart->entries);
    struct point *const points = sorted_points(chart, chart->entries);
    const double span = points[count - 1].x / points[0].x;
    const double margin = fmax(1.3, pow(span, 0.04));
    fprintf(figure->script.out, "set xrange [%.6g:%.6g]\nset xtics (", points[0].x / margin,
            points[count - 1].x * margin);
    double last = 0;
    for (size_t i = 0; i < count; i++) {
        const double x = points[i].x;
        if (x <= last * pow(span, 0.99 / MOST_TICKS))
            continue;
        struct short_text label = format_bytes(x);
        if (chart->by_ranks || !chart->benchmark->size_in_bytes)
            snprintf(label.text, sizeof label.text, "%.0f", x);
        fprintf(figure->script.out, "%s\"%s\" %.12g", last > 0 ? ", " : "", label.text, x);
        last = x;
    }
    fputs(")\n", figure->script.out);
    figure_set(figure, "x_label", "%s", chart->by_ranks ? "ranks" : chart->benchmark->size_label);
    free(points);
}

/* Over few decades, a tick at each alone leaves the axis bare. */
static void write_log_axis(FILE *out, double lowest, double highest)
{
    fprintf(out, "set logscale y\nset yrange [%.6g:%.6g]\n", lowest, highest);
    for (int decade = (int)floor(log10(lowest)); highest < 1000 * lowest && decade < log10(highest);
         decade++)
        fprintf(out, "set ytics add (%g, %g)\n", 2 * pow(10, decade), 5 * pow(10, decade));
}

/* Returns what to divide rates by. */
static double write_y_axis(const struct figure *figure, const struct chart *chart)
{
    double lowest = INFINITY;
    double highest = 0;
    size_t index = 0;
    const json_t *entry = NULL;
    json_array_foreach (chart->entries, index, entry) {
        const struct ordinates it = ordinates_of(chart, entry);
        lowest = fmin(lowest, fmin(it.peak, it.low));
        highest = fmax(highest, fmax(it.peak, it.high));
    }
    const double scale = chart->latency ? 1e-6 : pow(1000, floor(log10(fmax(highest / 2, 1)) / 3));
    const char *const unit = entry_text(json_array_get(chart->entries, 0), "rate.unit");
    figure_set(figure, "y_label", "%s",
               chart->latency ? "microseconds, half a round trip"
                              : strchr(format_rate(scale, unit).text, ' ') + 1);
    if (highest > 30 * lowest)
        write_log_axis(figure->script.out, lowest / scale / 1.5, highest / scale * 1.5);
    else
        fprintf(figure->script.out, "set yrange [0:%.6g]\n", highest / scale * 1.08);
    return scale;
}

static void write_curve(FILE *out, const struct chart *chart, const json_t *entries, double scale)
{
    struct point *const points = sorted_points(chart, entries);
    for (size_t i = 0; i < json_array_size(entries); i++) {
        const json_t *const entry = points[i].entry;
        const struct ordinates it = ordinates_of(chart, entry);
        fprintf(out, "%.12g %.6g %.6g %.6g %.6g ", points[i].x, it.value / scale, it.low / scale,
                it.high / scale, it.peak / scale);
        figure_quote(out, entry_text(entry, "id"));
        fputc('\n', out);
    }
    fputs("\n\n", out);
    free(points);
}

/* Draws the next curves from *place on, and moves it. */
static bool draw_page(const struct gallery *gallery, const struct chart *chart, const char *name,
                      json_t *curves, void **place, int count, struct error *error)
{
    struct figure figure;
    if (!figure_begin(&figure, gallery, name, 460 + 20 * (count + 1), error))
        return false;
    const char *const shown =
        chart->latency ? "latency against the least" : "rate against the peak";
    if (chart->left_out > 0)
        figure_set(&figure, "heading", "%s: %s (not shown: %d failed or skipped)",
                   chart->benchmark->name, shown, chart->left_out);
    else
        figure_set(&figure, "heading", "%s: %s", chart->benchmark->name, shown);
    write_x_axis(&figure, chart);
    const double scale = write_y_axis(&figure, chart);
    fprintf(figure.data.out,
            "# x value low high peak id; values in units of %g%s; a block a curve\n", scale,
            chart->latency ? " seconds" : " a second");
    fprintf(figure.script.out, "curves = %d\narray titles[curves]\n", count);
    for (int curve = 1; curve <= count; curve++, *place = json_object_iter_next(curves, *place)) {
        char variable[32];
        const char *const title = json_object_iter_key(*place);
        snprintf(variable, sizeof variable, "titles[%d]", curve);
        figure_set(&figure, variable, "%s", *title != '\0' ? title : chart->benchmark->name);
        write_curve(figure.data.out, chart, json_object_iter_value(*place), scale);
    }
    return figure_draw(&figure, PLOT_THROUGHPUT, error);
}

static bool draw_chart(const struct gallery *gallery, struct chart *chart, int *pages,
                       struct error *error)
{
    json_t *curves = group_curves(chart);
    const bool has_size =
        chart->benchmark->size(entry_get(json_array_get(chart->entries, 0), "params")) > 0;
    const bool single_points = json_object_size(curves) == json_array_size(chart->entries);
    if (!has_size || (single_points && varies(chart->entries, "ranks"))) {
        json_decref(curves);
        chart->by_ranks = true;
        curves = group_curves(chart);
    }
    bool good = true;
    void *place = json_object_iter(curves);
    for (int64_t left = (int64_t)json_object_size(curves); good && left > 0;
         left -= CURVES_ON_A_PAGE) {
        const char *const kind = chart->latency ? "-latency" : "";
        char *const name = ++*pages == 1
                               ? text_format("%s%s", chart->benchmark->name, kind)
                               : text_format("%s%s-%d", chart->benchmark->name, kind, *pages);
        good = draw_page(gallery, chart, name, curves, &place, (int)smaller(left, CURVES_ON_A_PAGE),
                         error);
        free(name);
    }
    json_decref(curves);
    return good;
}

bool figure_throughput(const struct gallery *gallery, const struct benchmark *benchmark,
                       const json_t *entries, struct error *error)
{
    json_t *const by_unit = json_object();
    json_t *const latencies = json_array();
    int left_out = 0;
    size_t index = 0;
    json_t *entry = NULL;
    json_array_foreach (entries, index, entry) {
        if (!param_is(entry, "benchmark", benchmark->name))
            continue;
        const char *const unit = entry_text(entry, "rate.unit");
        left_out += !entry_is_ok(entry);
        if (entry_is_ok(entry) && json_object_get(by_unit, unit) == NULL)
            json_object_set_new(by_unit, unit, json_array());
        json_array_append(json_object_get(by_unit, unit), entry);
        if (entry_is_ok(entry) && benchmark->shows_latency != NULL &&
            benchmark->shows_latency(entry_get(entry, "params")))
            json_array_append(latencies, entry);
    }
    bool good = true;
    int pages = 0;
    const char *unit = NULL;
    json_t *measured = NULL;
    json_object_foreach (by_unit, unit, measured)
        good = good &&
               draw_chart(gallery, &(struct chart){benchmark, measured, false, left_out, false},
                          &pages, error);
    if (good && json_array_size(latencies) > 0)
        good = draw_chart(gallery, &(struct chart){benchmark, latencies, false, left_out, true},
                          &(int){0}, error);
    json_decref(latencies);
    json_decref(by_unit);
    return good;
}

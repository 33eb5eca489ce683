#include "harness/output/figures/chart.h"

#include "common/numbers.h"

#include <math.h>
#include <stdlib.h>

#define SAMPLE_EMS 3.2 /* the length of the sample line before a title in the legend */
#define STRETCHES 1000 /* of the x axis, each narrower than a mark */

struct curve *chart_add(struct arena *arena, struct chart *chart, const char *title,
                        enum stroke stroke, int series)
{
    APPEND(arena, &chart->curves,
           (struct curve){.title = title, .stroke = stroke, .series = series});
    return &chart->curves.items[chart->curves.count - 1];
}

void curve_add(struct arena *arena, struct curve *curve, struct point point)
{
    APPEND(arena, &curve->points, point);
}

static int by_x(const void *left, const void *right)
{
    const double a = ((const struct point *)left)->x;
    const double b = ((const struct point *)right)->x;
    return (a > b) - (a < b);
}

void points_sort(struct points points)
{
    if (points.count > 0)
        qsort(points.items, (size_t)points.count, sizeof *points.items, by_x);
}

static void write_curve(const struct figure *figure, const struct curve *curve, int number,
                        double scale)
{
    fprintf(figure->script.out, "stroke[%d] = %d; series[%d] = %d; basis[%d] = %d\n", number,
            curve->stroke == STROKE_PEAK && curve->points.count == 1 ? -1 : (int)curve->stroke,
            number, curve->series, number, (int)curve->basis);
    FILE *const out = figure->data.out;
    fputs("# ", out);
    figure_quote(out, curve->title);
    fputc('\n', out);
    FOR_EACH (const struct point, point, curve->points) {
        fprintf(out, "%.12g %.6g %.6g %.6g ", point->x, point->y / scale, point->low / scale,
                point->high / scale);
        figure_quote(out, point->id != NULL ? point->id : "");
        fprintf(out, " %d %.3g\n", point->is_unstable,
                point->mark_scale > 0 ? point->mark_scale : 1);
    }
    fputs("\n\n", out);
}

/* The legend has as many columns as fit, and is filled row by row. Returns its height. */
static double write_legend(const struct figure *figure, const struct chart *chart)
{
    const struct style *const style = figure->plot->style;
    const double sample = SAMPLE_EMS * style->font_size;
    double widest = 0;
    FOR_EACH (const struct curve, curve, chart->curves)
        widest = fmax(widest, text_width(style, curve->title));
    const int columns = (int)fmax(1, style->width / (sample + widest + style->font_size));
    int lines_above = 0;
    int lines_of_row = 0;
    int lines = 0;
    for (int i = 0, column = 0; i < chart->curves.count; i++) {
        const char *const title = text_wrap(figure->plot, chart->curves.items[i].title,
                                            style->width - sample - 2, &lines);
        if (lines > 0 && column == columns) {
            lines_above += lines_of_row;
            lines_of_row = column = 0;
        }
        fprintf(figure->script.out, "key_x[%d] = %.1f; key_line[%d] = %d; titles[%d] = ", i + 1,
                column * style->width / columns, i + 1, lines_above, i + 1);
        figure_quote(figure->script.out, title);
        fputc('\n', figure->script.out);
        column += lines > 0;
        lines_of_row = (int)larger(lines_of_row, lines);
    }
    return (lines_above + lines_of_row + 0.3) * line_height(style);
}

static bool draw(const struct chart *chart, struct figure *figure, struct error *error)
{
    const struct style *const style = figure->plot->style;
    FILE *const script = figure->script.out;
    fprintf(script,
            "curves = %d\narray stroke[curves]; array series[curves]; array basis[curves]\n"
            "array titles[curves]; array key_x[curves]; array key_line[curves]\n",
            (int)chart->curves.count);
    const double legend = write_legend(figure, chart);
    const double frame = fmax(
        style->width * style->aspect / 2,
        fmin(style->width * style->aspect, figure_room(figure) - legend - 4 * line_height(style)));
    double left = 0;
    const double scale = axes_write_y(figure, chart, frame, &left);
    const double below =
        (2.3 + axes_write_x(figure, chart, style->width - left)) * line_height(style);
    fprintf(figure->data.out,
            "# x y low high id unstable mark_scale; y in units of %g; a block for each curve\n",
            scale);
    for (int i = 0; i < chart->curves.count; i++)
        write_curve(figure, &chart->curves.items[i], i + 1, scale);
    fprintf(script, "left = %.1f\nlegend = %.1f\nbottom = %.1f\n", left, legend, legend + below);
    return figure_draw(figure, PLOT_LINES, frame + below + legend, error);
}

/* Sorts the points, and drops those outside the user's range of x. */
static void settle_points(struct points *points, const struct axis_choice *range)
{
    int64_t kept = 0;
    FOR_EACH (const struct point, point, *points) {
        if (range->max == 0 || (point->x >= range->min && point->x <= range->max))
            points->items[kept++] = *point;
    }
    points->count = kept;
    points_sort(*points);
}

/* Of a curve with far more points than can be told apart, keeps the ends, and the lowest and the
 * highest point of each stretch. A stretch is narrow on a linear and on a logarithmic axis. */
static bool thin_points(struct points *points)
{
    if (points->count <= 10L * STRETCHES)
        return false;
    struct point *const items = points->items;
    const int64_t last = points->count - 1;
    const double step = (items[last].x - items[0].x) / STRETCHES;
    const double factor = items[0].x > 0 ? pow(items[last].x / items[0].x, 1.0 / STRETCHES) : 0;
    int64_t kept = 1;
    for (int64_t i = 1; i < last;) {
        const double end = fmin(items[i].x + step, factor > 0 ? items[i].x * factor : INFINITY);
        int64_t low = i;
        int64_t high = i;
        for (i++; i < last && items[i].x <= end; i++) {
            low = items[i].y < items[low].y ? i : low;
            high = items[i].y > items[high].y ? i : high;
        }
        items[kept++] = items[smaller(low, high)];
        if (low != high)
            items[kept++] = items[larger(low, high)];
    }
    items[kept++] = items[last];
    points->count = kept;
    return kept <= last;
}

/* Drops the empty curves, and gives the others the user's names. */
static void settle_curves(struct chart *chart, const struct view *view)
{
    int64_t kept = 0;
    FOR_EACH (struct curve, curve, chart->curves) {
        settle_points(&curve->points, &chart->x.choice);
        if (curve->points.count > 0) {
            curve->title = view_name(view, curve->title);
            chart->curves.items[kept++] = *curve;
        }
    }
    chart->curves.count = kept;
}

bool chart_draw(struct chart *chart, const struct plot_context *plot, struct figure_texts texts,
                struct error *error)
{
    settle_curves(chart, &plot->view);
    bool has_line = false;
    bool has_unstable = false;
    bool is_thinned = false;
    FOR_EACH (struct curve, curve, chart->curves) {
        is_thinned |= thin_points(&curve->points);
        has_line |= curve->points.count > 1;
        FOR_EACH (const struct point, point, curve->points)
            has_unstable |= point->is_unstable;
    }
    if (!has_line)
        return chart->x.choice.max == 0 ||
               FAIL(error, "--xrange leaves no curve of %s two points", texts.name);
    if (has_unstable)
        texts.note = arena_format(
            plot->arena, "%s%sA ! marks a case whose launches differ by more than a quarter.",
            texts.note != NULL ? texts.note : "", texts.note != NULL ? " " : "");
    if (is_thinned)
        texts.note = arena_format(
            plot->arena,
            "%s%sWhere points would overlap, only the lowest and the highest are drawn.",
            texts.note != NULL ? texts.note : "", texts.note != NULL ? " " : "");
    struct figure figure;
    return figure_begin(&figure, plot, texts, error) && draw(chart, &figure, error);
}

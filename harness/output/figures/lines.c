#include "harness/output/figures/lines.h"

#include "common/memory.h"
#include "common/numbers.h"
#include "harness/output/figures/axes.h"

#include <math.h>
#include <stdlib.h>

#define SAMPLE_EMS 3.2 /* the length of the sample line before a title in the legend */

static int by_x(const void *left, const void *right)
{
    const double a = ((const struct point *)left)->x;
    const double b = ((const struct point *)right)->x;
    return (a > b) - (a < b);
}

static void write_curve(const struct figure *figure, const struct curve *curve, int number,
                        double scale)
{
    fprintf(figure->script.out, "stroke[%d] = %d; series[%d] = %d; basis[%d] = %d\n", number,
            curve->stroke == STROKE_PEAK && curve->count == 1 ? -1 : (int)curve->stroke, number,
            curve->series, number, (int)curve->basis);
    FILE *const out = figure->data.out;
    fputs("# ", out);
    figure_quote(out, curve->title);
    fputc('\n', out);
    for (const struct point *point = curve->points; point < curve->points + curve->count; point++) {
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
    for (int i = 0; i < chart->count; i++)
        widest = fmax(widest, text_width(style, chart->curves[i].title));
    const int columns = (int)fmax(1, style->width / (sample + widest + style->font_size));
    int lines_above = 0;
    int lines_of_row = 0;
    int lines = 0;
    for (int i = 0, column = 0; i < chart->count; i++) {
        char *const title =
            text_wrap(style, chart->curves[i].title, style->width - sample - 2, &lines);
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
        free(title);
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
            chart->count);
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
    for (int i = 0; i < chart->count; i++)
        write_curve(figure, &chart->curves[i], i + 1, scale);
    fprintf(script, "left = %.1f\nlegend = %.1f\nbottom = %.1f\n", left, legend, legend + below);
    return figure_draw(figure, PLOT_LINES, frame + below + legend, error);
}

/* Sorts the points, and drops those outside the user's range of x. */
static void settle_points(struct curve *curve, const struct axis_choice *range)
{
    int64_t kept = 0;
    for (int64_t i = 0; i < curve->count; i++) {
        const double x = curve->points[i].x;
        if (range->max == 0 || (x >= range->min && x <= range->max))
            curve->points[kept++] = curve->points[i];
    }
    curve->count = kept;
    if (kept > 0)
        qsort(curve->points, (size_t)kept, sizeof *curve->points, by_x);
}

/* Drops the empty curves, and gives the others the user's names. */
static void settle_curves(struct chart *chart, const struct view *view)
{
    int kept = 0;
    for (int i = 0; i < chart->count; i++) {
        struct curve curve = chart->curves[i];
        settle_points(&curve, &chart->x.choice);
        char *const title = curve.title;
        if (curve.count > 0) {
            curve.title = text_format("%s", view_name(view, title));
            chart->curves[kept++] = curve;
        } else {
            free(curve.points);
        }
        free(title);
    }
    chart->count = kept;
}

bool chart_draw(struct chart *chart, const struct plot_context *plot, struct figure_texts texts,
                struct error *error)
{
    settle_curves(chart, &plot->view);
    bool has_line = false;
    bool has_unstable = false;
    for (const struct curve *curve = chart->curves; curve < chart->curves + chart->count; curve++) {
        has_line |= curve->count > 1;
        for (int64_t i = 0; i < curve->count; i++)
            has_unstable |= curve->points[i].is_unstable;
    }
    char *const note = text_format(
        "%s%s%s", texts.note != NULL ? texts.note : "",
        has_unstable && texts.note != NULL ? " " : "",
        has_unstable ? "A ! marks a case whose launches differ by more than a quarter." : "");
    texts.note = note;
    struct figure figure;
    const bool good =
        has_line ? figure_begin(&figure, plot, texts, error) && draw(chart, &figure, error)
                 : chart->x.choice.max == 0 ||
                       FAIL(error, "--xrange leaves no curve of %s two points", texts.name);
    for (int i = 0; i < chart->count; i++) {
        free(chart->curves[i].title);
        free(chart->curves[i].points);
    }
    free(chart->curves);
    free(note);
    return good;
}

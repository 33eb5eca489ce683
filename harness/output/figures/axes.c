/* A chart's ranges, ticks and labels. */
#include "harness/output/figures/chart.h"

#include "harness/output/wording.h"

#include <math.h>
#include <string.h>

#define TICK_BYTES 64

/* An axis over few decades also gets ticks at 2 and 5. Returns the width of the widest tick. */
static double write_log_axis(const struct figure *figure, char axis, double lowest, double highest,
                             double max_ticks)
{
    static const double STEPS[] = {1, 2, 5};
    const double decades = log10(highest / lowest);
    const int stride = (int)ceil(decades / max_ticks);
    FILE *const out = figure->script.out;
    fprintf(out, "set logscale %c\nset %crange [%.6g:%.6g]\nset %ctics (", axis, axis, lowest,
            highest, axis);
    double widest = 0;
    for (int decade = (int)floor(log10(lowest)); decade <= log10(highest); decade++) {
        for (int i = 0; decade % stride == 0 && i < (3.4 * decades <= max_ticks ? 3 : 1); i++) {
            char text[32];
            const double value = STEPS[i] * pow(10, decade);
            if (value < lowest || value > highest)
                continue;
            snprintf(text, sizeof text, "%g", value);
            fprintf(out, "%s\"%s\" %s", widest > 0 ? ", " : "", text, text);
            widest = fmax(widest, text_width(figure->plot->style, text));
        }
    }
    if (widest == 0) { /* a narrow range holds no round number */
        fprintf(out, "%.6g, %.6g", lowest, highest);
        widest = text_width(figure->plot->style, "0.0000");
    }
    fputs(")\n", out);
    return widest;
}

static void tick_text(const struct chart *chart, const struct point *point, char text[TICK_BYTES])
{
    if (point->tick != NULL && *point->tick != '\0')
        utf8_copy(text, TICK_BYTES, point->tick);
    else if (chart->x.scale == SCALE_BYTES)
        utf8_copy(text, TICK_BYTES, format_bytes(point->x).text);
    else
        snprintf(text, TICK_BYTES, "%.6g", point->x);
}

/* gnuplot reads a tick's text as a format, so a percent sign is doubled. */
static void write_tick(FILE *out, const char *text, double x)
{
    char doubled[2 * TICK_BYTES] = "";
    for (char *end = doubled; *text != '\0'; text++) {
        *end++ = *text;
        if (*text == '%')
            *end++ = '%';
    }
    figure_quote(out, doubled);
    fprintf(out, " %.12g", x);
}

/* Ticks stand at the points, thinned until their texts fit. */
static int write_point_ticks(const struct figure *figure, const struct chart *chart,
                             struct points points, double frame_width)
{
    const struct style *const style = figure->plot->style;
    FILE *const out = figure->script.out;
    const struct axis_choice *const choice = &chart->x.choice;
    const double ends[2] = {choice->max > 0 && choice->min > 0 ? choice->min : points.items[0].x,
                            choice->max > 0 ? choice->max : points.items[points.count - 1].x};
    const bool linear = ends[0] <= 0 || choice->spacing == SPACING_LINEAR ||
                        (choice->spacing == SPACING_AUTOMATIC && chart->x.scale == SCALE_STEPS);
    const double first = !linear ? log2(ends[0]) : choice->max > 0 ? choice->min : ends[0];
    const double last = linear ? ends[1] : log2(ends[1]);
    char text[TICK_BYTES];
    double widest = 0;
    FOR_EACH (const struct point, point, points) {
        tick_text(chart, point, text);
        widest = fmax(widest, text_width(style, text));
    }
    const double share = fmin(0.3, fmax(0.04, widest / 2 / frame_width));
    const double margin = last > first ? (last - first) * share / (1 - 2 * share) : 0.5;
    fprintf(out, "%sset xrange [%.6g:%.6g]\nset xtics (", linear ? "" : "set logscale x\n",
            linear ? first - margin : exp2(first - margin),
            linear ? last + margin : exp2(last + margin));
    int lines = 1;
    double free_from = -INFINITY;
    FOR_EACH (const struct point, point, points) {
        const double x = point->x;
        const double at =
            ((linear ? x : log2(x)) - first) / (last - first + 2 * margin) * frame_width;
        if (at < free_from)
            continue;
        tick_text(chart, point, text);
        fputs(point > points.items ? ", " : "", out);
        write_tick(out, text, x);
        lines = strchr(text, '\n') != NULL ? 2 : lines;
        free_from = at + widest + style->font_size / 2;
    }
    fputs(")\n", out);
    return lines;
}

int axes_write_x(const struct figure *figure, const struct chart *chart, double frame_width)
{
    struct arena scratch = {0};
    struct points points = {0};
    FOR_EACH (const struct curve, curve, chart->curves) {
        if (chart->x.scale == SCALE_STEPS && curve->stroke == STROKE_GUIDE)
            continue; /* a mark between two steps has no tick */
        FOR_EACH (const struct point, point, curve->points)
            APPEND(&scratch, &points, *point);
    }
    if (points.count == 0)
        return 1;
    points_sort(points);
    int lines = 1;
    if (chart->x.scale == SCALE_LOGARITHMIC)
        write_log_axis(figure, 'x', points.items[0].x, points.items[points.count - 1].x,
                       frame_width / (4 * figure->plot->style->font_size));
    else
        lines = write_point_ticks(figure, chart, points, frame_width);
    char *const label = arena_text(&scratch, chart->x.label);
    for (char *gap = strchr(label, '_'); gap != NULL; gap = strchr(gap, '_'))
        *gap = ' '; /* the label may be a key's name */
    figure_set(figure, "x_label", label);
    arena_release(&scratch);
    return lines;
}

static double write_y_label(const struct figure *figure, const struct axis *axis, double highest)
{
    struct short_text unit = {""};
    const double scale = axis->unit != NULL ? typeset_scale(highest, axis->unit, &unit) : 1;
    figure_set(figure, "y_label",
               arena_format(figure->plot->arena, axis->unit != NULL ? "%s (%s)" : "%s", axis->label,
                            unit.text));
    return scale;
}

static double write_linear_axis(const struct figure *figure, double lowest, double highest,
                                double max_ticks)
{
    const double step = round_step((highest - lowest) / fmin(max_ticks, 7));
    fprintf(figure->script.out, "set yrange [%.6g:%.6g]\nset ytics %g\n", lowest, highest, step);
    char text[32];
    double widest = 0;
    for (int i = 0; lowest + i * step <= highest; i++) {
        snprintf(text, sizeof text, "%g", (ceil(lowest / step) + i) * step);
        widest = fmax(widest, text_width(figure->plot->style, text));
    }
    return widest;
}

double axes_write_y(const struct figure *figure, const struct chart *chart, double frame_height,
                    double *margin)
{
    const struct style *const style = figure->plot->style;
    double lowest = INFINITY;
    double highest = 0;
    double deepest = 0; /* a program's metric may be negative */
    FOR_EACH (const struct curve, curve, chart->curves) {
        FOR_EACH (const struct point, point, curve->points) {
            lowest = point->low > 0 ? fmin(lowest, point->low) : lowest;
            highest = fmax(highest, point->high);
            deepest = fmin(deepest, point->low);
        }
    }
    if (highest == 0 && deepest == 0)
        lowest = highest = 1;
    const struct axis_choice *const choice = &chart->y.choice;
    const bool has_range = choice->max > 0;
    const bool logarithmic =
        choice->spacing != SPACING_AUTOMATIC ? choice->spacing == SPACING_LOGARITHMIC
        : has_range                          ? choice->min > 0 && choice->max > 30 * choice->min
                    : chart->y.scale == SCALE_LOGARITHMIC || highest > 30 * lowest;
    const double scale = write_y_label(figure, &chart->y,
                                       has_range     ? choice->max
                                       : logarithmic ? fmin(highest, 2e4 * lowest)
                                                     : fmax(highest, -deepest));
    const double bottom = has_range ? choice->min : logarithmic ? lowest / 1.7 : 1.08 * deepest;
    const double top = has_range ? choice->max : highest * (logarithmic ? 1.7 : 1.08);
    const double max_ticks = frame_height / (1.6 * line_height(style));
    *margin = 2.6 * style->font_size +
              (logarithmic ? write_log_axis(figure, 'y', bottom / scale, top / scale, max_ticks)
                           : write_linear_axis(figure, bottom / scale, top / scale, max_ticks));
    return scale;
}

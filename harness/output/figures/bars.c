#include "harness/output/figures/bars.h"

#include "common/memory.h"
#include "common/numbers.h"

#include <math.h>
#include <stdlib.h>

#define BAR_LINES 1.25 /* the height of a row, in lines of text */

struct bar *bars_add(struct bars *bars, char *label, double value)
{
    bars->items = grow(bars->items, bars->count, sizeof *bars->items);
    bars->items[bars->count] = (struct bar){label, value, value, .high = value};
    return &bars->items[bars->count++];
}

/* Labels stand to the left of the bars or, where they would take half the width, above them. */
struct layout {
    bool above;
    double left, right_edge;
};

static struct layout lay_out(const struct bars *bars, const struct style *style, int64_t count)
{
    double widest = 0;
    for (int64_t i = 0; i < count; i++)
        widest = fmax(widest, text_width(style, bars->items[i].label));
    struct layout layout = {widest > 0.55 * style->width, 0, 1.03 * bars->threshold};
    layout.left = style->font_size + (layout.above ? 0 : widest);
    const double frame = style->width - layout.left - style->font_size;
    for (const struct bar *bar = bars->items; bar < bars->items + count; bar++) {
        const double note = (text_width(style, bar->note) + style->font_size) / frame;
        layout.right_edge = fmax(layout.right_edge, bar->high / fmax(0.2, 1 - note));
    }
    layout.right_edge = layout.right_edge > 0 ? layout.right_edge : 1;
    return layout;
}

/* Returns the lines that the row takes. */
static double write_row(const struct figure *figure, const struct bar *bar,
                        const struct layout *layout, double line)
{
    const struct style *const style = figure->plot->style;
    int lines = 0;
    char *const label = text_wrap(style, bar->label, style->width - 2 * style->font_size, &lines);
    const double label_lines = layout->above ? lines : 0;
    const double middle = line + label_lines + BAR_LINES / 2;
    FILE *const out = figure->data.out;
    fprintf(out, "%g ", middle);
    figure_quote(out, label);
    if (isnan(bar->value))
        fputs(" NaN NaN NaN", out);
    else
        fprintf(out, " %.6g %.6g %.6g", bar->value, bar->low, bar->high);
    fprintf(out, " %d %d %g %.6g ", bar->series, (int)bar->basis,
            layout->above ? line + 0.6 : middle, isnan(bar->value) ? 0 : bar->high);
    figure_quote(out, bar->note);
    fputc('\n', out);
    free(label);
    return label_lines + BAR_LINES;
}

static bool draw_page(const struct bars *bars, struct figure *figure, int64_t *next, int64_t count,
                      struct error *error)
{
    const struct style *const style = figure->plot->style;
    const struct layout layout = lay_out(bars, style, count);
    int label_lines = 0;
    char *const label = text_wrap(style, bars->axis_label, style->width - 4, &label_lines);
    const double bottom = (2 + label_lines) * line_height(style);
    figure_set(figure, "x_label", label);
    free(label);
    fputs("# line label value low high series basis label_line note_at note\n", figure->data.out);
    double lines = 0;
    do
        lines += write_row(figure, &bars->items[(*next)++], &layout, lines);
    while (*next < count &&
           figure->top + (lines + 3) * line_height(style) + bottom < style->max_height);
    fprintf(figure->script.out,
            "lines = %g\nlabels_above = %d\nleft = %.1f\nbottom = %.1f\nright_edge = %.6g\n"
            "threshold = %g\n",
            lines, layout.above, layout.left, bottom, layout.right_edge, bars->threshold);
    return figure_draw(figure, PLOT_BARS, figure->top + lines * line_height(style) + bottom, error);
}

bool bars_draw(struct bars *bars, const struct plot_context *plot, const char *name,
               const char *caption, struct error *error)
{
    const int64_t count = smaller(bars->count, MAX_BARS);
    bool good = true;
    int64_t next = 0;
    for (int page = 0; good && next < count; page++) {
        char *const numbered = page_name(name, page);
        struct figure figure;
        good = figure_begin(&figure, plot, numbered, caption, error) &&
               draw_page(bars, &figure, &next, count, error);
        free(numbered);
    }
    for (int64_t i = 0; i < bars->count; i++)
        free(bars->items[i].label);
    free(bars->items);
    return good;
}

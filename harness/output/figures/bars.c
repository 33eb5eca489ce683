#include "harness/output/figures/bars.h"

#include "common/numbers.h"
#include "harness/output/entries.h"
#include "harness/output/wording.h"

#include <math.h>

#define BAR_LINES 1.25 /* the height of a row, in lines of text */

struct bar *bars_add(struct arena *arena, struct bars *bars, const char *label, double value)
{
    APPEND(arena, bars, (struct bar){.label = label, .value = value, .low = value, .high = value});
    return &bars->items[bars->count - 1];
}

struct bar *bars_add_entry(const struct plot_context *plot, struct bars *bars,
                           const struct entry *entry, double value)
{
    struct bar *const bar =
        bars_add(plot->arena, bars, wording_of_entry(plot->arena, plot->catalog, entry), value);
    bar->series = entry_series(plot->catalog, entry);
    bar->basis = entry->basis;
    bar->is_unstable = entry->unstable;
    return bar;
}

/* The value at which a bar's note starts. */
static double note_place(const struct bars *bars, const struct bar *bar, double axis_end)
{
    return bars->aligns_notes ? axis_end : isnan(bar->value) ? 0 : fmax(bar->value, bar->high);
}

struct layout {
    bool labels_above;  /* where they would take half of the width at the left */
    double left, frame; /* the widths before the axis, and of the axis */
    double axis_end;
};

/* The axis ends at the longest bar, and is as wide as leaves room for every bar's note. */
static struct layout lay_out(const struct bars *bars, const struct style *style)
{
    double widest = 0;
    double longest = bars->threshold;
    FOR_EACH (const struct bar, bar, *bars) {
        widest = fmax(widest, text_width(style, bar->label));
        longest = fmax(longest, fmax(bar->value, bar->high));
    }
    struct layout layout = {.labels_above = widest > 0.5 * style->width,
                            .axis_end = longest > 0 ? longest : 1};
    layout.left = style->font_size + (layout.labels_above ? 0 : widest);
    const double room = style->width - layout.left - style->font_size;
    layout.frame = room - style->font_size / 2;
    FOR_EACH (const struct bar, bar, *bars)
        layout.frame =
            fmin(layout.frame, fmax(0.2 * room, room - text_width(style, bar->note)) *
                                   layout.axis_end / note_place(bars, bar, layout.axis_end));
    return layout;
}

/* Returns the lines that the row takes. */
static double write_row(const struct figure *figure, const struct bars *bars, const struct bar *bar,
                        const struct layout *layout, double line)
{
    const struct style *const style = figure->plot->style;
    int lines = 0;
    const char *const label =
        text_wrap(figure->plot, bar->label, style->width - 2 * style->font_size, &lines);
    const double label_lines = layout->labels_above ? lines : 0;
    const double middle = line + label_lines + BAR_LINES / 2;
    FILE *const out = figure->data.out;
    fprintf(out, "%g ", middle);
    figure_quote(out, label);
    if (isnan(bar->value))
        fputs(" NaN NaN NaN", out);
    else
        fprintf(out, " %.6g %.6g %.6g", bar->value, bar->low, bar->high);
    fprintf(out, " %d %d %g %.6g ", bar->series, (int)bar->basis,
            layout->labels_above ? line + 0.6 : middle, note_place(bars, bar, layout->axis_end));
    figure_quote(out, bar->note);
    double reached = 0;
    for (int i = 0; i <= MAX_PARTS; i++) {
        fprintf(out, " %.6g", reached);
        reached += i < MAX_PARTS ? bar->parts[i] : 0;
    }
    fputc('\n', out);
    return label_lines + BAR_LINES;
}

int bars_write_legend(const struct figure *figure, const char *const names[MAX_PARTS])
{
    const struct style *const style = figure->plot->style;
    FILE *const out = figure->script.out;
    fprintf(out, "array titles[%d]; array key_x[%d]; array key_line[%d]\n", MAX_PARTS, MAX_PARTS,
            MAX_PARTS);
    int parts = 0;
    int line = 0;
    for (double x = 0; parts < MAX_PARTS && names[parts] != NULL; parts++) {
        const double width = text_width(style, names[parts]) + 2.2 * style->font_size;
        if (x + width > style->width) {
            line++;
            x = 0;
        }
        fprintf(out, "key_x[%d] = %.1f; key_line[%d] = %d; titles[%d] = ", parts + 1, x, parts + 1,
                line, parts + 1);
        figure_quote(out, names[parts]);
        fputc('\n', out);
        x += width;
    }
    fprintf(out, "parts = %d\n", parts);
    return parts > 0 ? line + 1 : 0;
}

static bool draw_page(const struct bars *bars, struct figure *figure, int64_t *next,
                      struct error *error)
{
    const struct style *const style = figure->plot->style;
    const struct layout layout = lay_out(bars, style);
    int label_lines = 0;
    const char *const label =
        text_wrap(figure->plot, bars->axis_label, style->width - 4, &label_lines);
    const double legend = bars_write_legend(figure, bars->part_names) * line_height(style);
    const double bottom = (2 + label_lines) * line_height(style) + legend;
    const double ticks = fmin(8, fmax(2, layout.frame / (3.5 * style->font_size)));
    const double half_label = text_width(style, label) / 2;
    figure_set(figure, "x_label", label);
    fputs("# line label value low high series basis label_line note_at note, and where the parts "
          "meet\n",
          figure->data.out);
    double lines = 0;
    do
        lines += write_row(figure, bars, &bars->items[(*next)++], &layout, lines);
    while (*next < bars->count && (lines + 3) * line_height(style) + bottom < figure_room(figure));
    fprintf(figure->script.out,
            "lines = %g\nlabels_above = %d\nleft = %.1f\nframe = %.1f\nbottom = %.1f\nlegend = "
            "%.1f\naxis_end = %.6g\ntick_step = %g\nlabel_x = %.1f\nthreshold = %g\n",
            lines, layout.labels_above, layout.left, layout.frame, bottom, legend,
            1.0001 * layout.axis_end, round_step(layout.axis_end / ticks),
            fmax(half_label, fmin(layout.left + layout.frame / 2, style->width - half_label)),
            bars->threshold);
    return figure_draw(figure, PLOT_BARS, lines * line_height(style) + bottom, error);
}

/* Applies the user's name, the cut-off and the mark of instability. */
static void settle_bar(struct bar *bar, const struct bars *bars, const struct plot_context *plot)
{
    bar->label = view_name(&plot->view, bar->label);
    if (bars->max_value > 0 && !isnan(bar->value)) {
        bar->value = fmin(bar->value, bars->max_value);
        bar->low = fmin(bar->low, bars->max_value);
        bar->high = fmin(bar->high, bars->max_value);
    }
    if (bar->is_unstable)
        bar->note =
            bar->note != NULL ? arena_format(plot->arena, "%s, unstable", bar->note) : "unstable";
    bar->note = bar->note != NULL ? bar->note : "";
}

bool bars_draw(struct bars *bars, const struct plot_context *plot, struct figure_texts texts,
               struct error *error)
{
    int64_t with_value = 0;
    FOR_EACH (struct bar, bar, *bars) {
        settle_bar(bar, bars, plot);
        with_value += !isnan(bar->value);
    }
    /* One bar says something only through its parts. */
    texts.shows_nothing |= with_value < (bars->part_names[0] != NULL ? 1 : 2);
    bars->count = smaller(bars->count, MAX_BARS);
    const char *const stem = texts.name;
    bool good = true;
    int64_t next = 0;
    for (int page = 0; good && next < bars->count; page++) {
        texts.name = page_name(plot->arena, stem, page);
        struct figure figure;
        good = figure_begin(&figure, plot, texts, error) && draw_page(bars, &figure, &next, error);
    }
    return good;
}

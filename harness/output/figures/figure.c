#include "harness/output/figures/figure.h"

#include "common/embed.h"
#include "common/memory.h"
#include "common/numbers.h"
#include "common/process.h"
#include "common/quantity.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define DEFAULT_GNUPLOT_SECONDS 60
#define WORD_JOINER "\xe2\x81\xa0" /* U+2060, which has no width */

EMBED_TEXT(style_script, "plots/style.gp");
EMBED_TEXT(lines_script, "plots/lines.gp");
EMBED_TEXT(bars_script, "plots/bars.gp");
EMBED_TEXT(grid_script, "plots/grid.gp");
EMBED_TEXT(wiring_script, "plots/wiring.gp");
EMBED_TEXT(formats_script, "plots/formats.gp");

/* The widths are those of acmart's sigconf and of IEEEtran, and of a 16:9 slide. The
 * heights leave a page room for the caption. */
const struct style STYLES[MAX_STYLES + 1] = {
    {.name = "screen",
     .width = 640,
     .max_height = 1100,
     .aspect = 0.5,
     .font_size = 9,
     .dots_per_inch = 110,
     .headings = true},
    {.name = "acm-column",
     .width = 240,
     .max_height = 530,
     .aspect = 0.62,
     .font_size = 8,
     .dots_per_inch = 300},
    {.name = "acm-page",
     .width = 504,
     .max_height = 530,
     .aspect = 0.38,
     .font_size = 8,
     .dots_per_inch = 300},
    {.name = "ieee-column",
     .width = 252,
     .max_height = 570,
     .aspect = 0.62,
     .font_size = 8,
     .dots_per_inch = 300},
    {.name = "ieee-page",
     .width = 515,
     .max_height = 570,
     .aspect = 0.38,
     .font_size = 8,
     .dots_per_inch = 300},
    {.name = "slide",
     .width = 960,
     .max_height = 540,
     .aspect = 0.33,
     .font_size = 16,
     .dots_per_inch = 144,
     .headings = true},
    {.name = NULL},
};

char *page_name(const char *name, int page)
{
    return page == 0 ? text_format("%s", name) : text_format("%s-%d", name, page + 1);
}

enum basis basis_named(const char *name)
{
    return strcmp(name, "emulated") == 0    ? BASIS_EMULATED
           : strcmp(name, "simulated") == 0 ? BASIS_SIMULATED
           : strcmp(name, "modelled") == 0  ? BASIS_MODELLED
           : strcmp(name, "imported") == 0  ? BASIS_IMPORTED
                                            : BASIS_MEASURED;
}

/* gnuplot looks for backquotes and macros before it reads octal escapes. */
void figure_quote(FILE *out, const char *text)
{
    fputc('"', out);
    for (const unsigned char *letter = (const unsigned char *)text; *letter != '\0'; letter++) {
        if (*letter == '\n')
            fputs("\\n", out);
        else if (iscntrl(*letter))
            fputc(' ', out);
        else if (strchr("\"'`@\\#", *letter) != NULL)
            fprintf(out, "\\%03o", *letter);
        else
            fputc(*letter, out);
        /* gnuplot copies > into an SVG as it is, and XML forbids ]]> in a text. */
        if (strncmp((const char *)letter, "]>", 2) == 0)
            fputs(WORD_JOINER, out);
    }
    fputc('"', out);
}

void figure_set(const struct figure *figure, const char *variable, const char *text)
{
    fprintf(figure->script.out, "%s = ", variable);
    figure_quote(figure->script.out, text);
    fputc('\n', figure->script.out);
}

static double letter_width(const struct style *style, char letter)
{
    const bool continues_one = (letter & 0xc0) == 0x80;
    return style->font_size * (continues_one                        ? 0
                               : strchr(" fijlrt.,:;()'/-", letter) ? 0.38
                               : strchr("=mwMW%@&+", letter)        ? 0.95
                               : isupper((unsigned char)letter)     ? 0.74
                                                                    : 0.65);
}

double text_width(const struct style *style, const char *text)
{
    double widest = 0;
    for (double width = 0; *text != '\0'; text++) {
        width = *text == '\n' ? 0 : width + letter_width(style, *text);
        widest = fmax(widest, width);
    }
    return widest;
}

char *text_wrap(const struct style *style, const char *text, double width, int *lines)
{
    char *const wrapped = allocate(2 * (int64_t)strlen(text) + 1, 1);
    char *line = wrapped;
    *lines = *text != '\0';
    for (char *end = wrapped; *text != '\0'; text++) {
        *end++ = *text;
        if (text_width(style, line) <= width || letter_width(style, *text) == 0 || end - line == 1)
            continue;
        char *const space = strrchr(line, ' ');
        if (space == NULL)
            *end++ = *text;
        line = (space != NULL ? space : end - 2) + 1;
        line[-1] = '\n';
        ++*lines;
    }
    return wrapped;
}

static bool open_part(struct draft *draft, const struct figure *figure, const char *ending,
                      struct error *error)
{
    char *const name = text_format("%s.%s", figure->texts.name, ending);
    const bool opened = draft_open(draft, figure->plot->folder, name, error);
    free(name);
    return opened;
}

/* Sets a variable of the script to the text, broken to the figure's width. Returns its lines. */
static int set_wrapped(const struct figure *figure, const char *variable, const char *text)
{
    int lines = 0;
    char *const wrapped =
        text_wrap(figure->plot->style, text, figure->plot->style->width - 4, &lines);
    figure_set(figure, variable, wrapped);
    free(wrapped);
    return lines;
}

bool figure_begin(struct figure *figure, const struct plot_context *plot, struct figure_texts texts,
                  struct error *error)
{
    const struct style *const style = plot->style;
    texts.note = texts.note != NULL ? texts.note : "";
    *figure = (struct figure){.plot = plot, .texts = texts};
    if (!open_part(&figure->data, figure, "dat", error))
        return false;
    if (!open_part(&figure->script, figure, "gp", error)) {
        draft_commit(&figure->data, &(struct error){0});
        return false;
    }
    fprintf(figure->script.out,
            "# To redraw, in this folder: gnuplot %s.gp\nset encoding utf8\n"
            "width = %.1f\nfont_size = %.1f\ndots_per_inch = %.1f\n",
            texts.name, style->width, style->font_size, style->dots_per_inch);
    figure_set(figure, "name", texts.name);
    const int lines =
        set_wrapped(figure, "heading", style->headings || texts.shows_heading ? texts.heading : "");
    figure->top = (lines + (lines > 0 ? 1 : 0.6)) * line_height(style);
    const int note_lines = set_wrapped(figure, "note", style->headings ? texts.note : "");
    figure->foot = note_lines > 0 ? (note_lines + 0.4) * line_height(style) : 0;
    return true;
}

static bool write_caption(const struct figure *figure, struct error *error)
{
    struct draft caption;
    if (!open_part(&caption, figure, "txt", error))
        return false;
    fprintf(caption.out, "%s.%s%s\n", figure->texts.heading, *figure->texts.note != '\0' ? " " : "",
            figure->texts.note);
    return draft_commit(&caption, error);
}

static bool run_gnuplot(const struct figure *figure, struct error *error)
{
    const char *const setting = getenv("HEADROOM_GNUPLOT_SECONDS");
    double seconds = DEFAULT_GNUPLOT_SECONDS;
    if (setting != NULL && !parse_seconds(setting, &seconds, error))
        return FAIL(error, "HEADROOM_GNUPLOT_SECONDS: %s", error->text);
    char *const script = text_format("%s.gp", figure->texts.name);
    const struct command_line command = {
        .words = (char *[]){"gnuplot", "--default-settings", script, NULL},
        .folder = figure->plot->folder};
    int status = 0;
    const bool drawn = process_run(&command, seconds, &status, error);
    free(script);
    if (status < 0 && figure->plot->hung != NULL)
        *figure->plot->hung = true;
    if (status == EXIT_NOT_FOUND)
        return FAIL(error, "gnuplot is not installed (on Debian and Ubuntu: gnuplot-nox)");
    return drawn || FAIL(error, "gnuplot failed on %s: %s", figure->texts.name, error->text);
}

bool figure_draw(struct figure *figure, enum plot_kind kind, double height, struct error *error)
{
    const char *const scripts[] = {[PLOT_LINES] = lines_script,
                                   [PLOT_BARS] = bars_script,
                                   [PLOT_GRID] = grid_script,
                                   [PLOT_WIRING] = wiring_script};
    fprintf(figure->script.out, "height = %.1f\ntop = %.1f\nfoot = %.1f\n\n%s\n%s\n%s",
            ceil(figure->top + height + figure->foot), figure->top, figure->foot, style_script,
            scripts[kind], formats_script);
    const bool data_written = draft_commit(&figure->data, error);
    if (!draft_commit(&figure->script, error) || !data_written || !write_caption(figure, error) ||
        !run_gnuplot(figure, error))
        return false;
    json_array_append_new(figure->plot->drawn,
                          json_pack("{s:s, s:b, s:o}", "name", figure->texts.name, "shows_nodes",
                                    figure->texts.shows_nodes, "heading",
                                    text_json(figure->texts.heading)));
    return true;
}

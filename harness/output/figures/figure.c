#include "harness/output/figures/figure.h"

#include "common/embed.h"
#include "common/process.h"
#include "common/quantity.h"

#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define DEFAULT_GNUPLOT_SECONDS 60
#define WORD_JOINER "\xe2\x81\xa0" /* U+2060, which has no width */

EMBED_TEXT(style_script, "plots/style.gp");
EMBED_TEXT(lines_script, "plots/lines.gp");
EMBED_TEXT(bars_script, "plots/bars.gp");
EMBED_TEXT(grid_script, "plots/grid.gp");
EMBED_TEXT(ranks_script, "plots/ranks.gp");
EMBED_TEXT(wiring_script, "plots/wiring.gp");
EMBED_TEXT(formats_script, "plots/formats.gp");

/* The widths are those of acmart's sigconf and of IEEEtran, and of a 16:9 slide. The heights leave
 * a page room for the caption. */
/* clang-format off */
const struct style STYLES[MAX_STYLES + 1] = {
    /* name         width  max_height  aspect  font_size  dots_per_inch  headings */
    {"screen",      640,   1100,       0.5,    9,         110,           true},
    {"acm-column",  240,   530,        0.62,   8,         300,           false},
    {"acm-page",    504,   530,        0.38,   8,         300,           false},
    {"ieee-column", 252,   570,        0.62,   8,         300,           false},
    {"ieee-page",   515,   570,        0.38,   8,         300,           false},
    {"slide",       960,   540,        0.33,   16,        144,           true},
    {0}};
/* clang-format on */

static const struct codec_field DRAWN_FIELDS[] = {
    {FIELD(struct figure_texts, name), .is_required = true},
    {FIELD(struct figure_texts, shows_nodes)},
    {FIELD(struct figure_texts, shows_nothing), .if_zero = ZERO_IS_ABSENT},
    {FIELD(struct figure_texts, heading)},
    {0}};
static const struct codec DRAWN_CODEC = STRUCT_CODEC(struct figure_texts, DRAWN_FIELDS);

static const struct codec_field INDEX_FIELDS[] = {
    {FIELD(struct figure_index, style), .is_required = true},
    {FIELD_AS(struct figure_index, figures, CODEC(LIST_CODEC(&DRAWN_CODEC)))},
    {0}};
const struct codec FIGURE_INDEX_CODEC = STRUCT_CODEC(struct figure_index, INDEX_FIELDS);

const char *page_name(struct arena *arena, const char *name, int page)
{
    return arena_format(arena, page == 0 ? "%s" : "%s-%d", name, page + 1);
}

/* gnuplot looks for backquotes and macros before it reads octal escapes. It would take a digit
 * after an escape as a part of it. */
void figure_quote(FILE *out, const char *text)
{
    fputc('"', out);
    bool escapes = false;
    for (const unsigned char *letter = (const unsigned char *)text; *letter != '\0'; letter++) {
        escapes = strchr("\"'`@\\#", *letter) != NULL || (escapes && isdigit(*letter));
        if (*letter == '\n')
            fputs("\\n", out);
        else if (iscntrl(*letter))
            fputc(' ', out);
        else if (escapes)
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

double round_step(double rough)
{
    const double decade = pow(10, floor(log10(rough)));
    return decade * (rough > 5 * decade ? 10 : rough > 2 * decade ? 5 : 2);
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

const char *text_wrap(const struct plot_context *plot, const char *text, double width, int *lines)
{
    const struct style *const style = plot->style;
    char *const wrapped = arena_allocate(plot->arena, 2 * (int64_t)strlen(text) + 1, 1);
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
    return draft_open(draft, figure->plot->folder,
                      arena_format(figure->plot->arena, "%s.%s", figure->texts.name, ending),
                      error);
}

/* Sets a variable of the script to the text, broken to the figure's width. Returns its lines. */
static int set_wrapped(const struct figure *figure, const char *variable, const char *text)
{
    int lines = 0;
    figure_set(figure, variable,
               text_wrap(figure->plot, text, figure->plot->style->width - 4, &lines));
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
    fputs("if (!exists(\"name\")) ", figure->script.out);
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

/* gnuplot would write through a link. */
static bool remove_pictures(struct arena *arena, const char *stem, struct error *error)
{
    const struct texts endings = TEXTS("pdf", "png", "svg");
    FOR_EACH_POINTER (const char, ending, endings) {
        const char *const path = arena_format(arena, "%s.%s", stem, ending);
        if (unlink(path) != 0 && errno != ENOENT)
            return FAIL_ERRNO(error, "cannot replace %s", path);
    }
    return true;
}

/* A command that sets the script's `name`. Unlike figure_quote, it keeps every byte. */
static char *name_setting(struct arena *arena, const char *stem)
{
    struct texts letters = {0};
    for (const unsigned char *letter = (const unsigned char *)stem; *letter != '\0'; letter++)
        texts_add(arena, &letters, isalpha(*letter) || *letter == '/' ? "%c" : "\\%03o", *letter);
    return arena_format(arena, "name = \"%s\"", texts_join(arena, letters, ""));
}

/* The folder may be someone else's. A relative entry of PATH or LD_LIBRARY_PATH would load its
 * files if gnuplot ran there, so gnuplot runs in the root and gets absolute paths. */
static bool run_gnuplot(const struct figure *figure, struct error *error)
{
    const char *const setting = getenv("HEADROOM_GNUPLOT_SECONDS");
    double seconds = DEFAULT_GNUPLOT_SECONDS;
    if (setting != NULL && !parse_seconds(setting, &seconds, error))
        return FAIL(error, "HEADROOM_GNUPLOT_SECONDS: %s", error->text);
    struct arena *const arena = figure->plot->arena;
    char *const folder = realpath(figure->plot->folder, NULL);
    if (folder == NULL)
        return FAIL_ERRNO(error, "cannot open %s", figure->plot->folder);
    const char *const stem = arena_format(arena, "%s/%s", folder, figure->texts.name);
    free(folder);
    if (!remove_pictures(arena, stem, error))
        return false;
    const struct command_line command = {
        .words = (char *[]){"gnuplot", "--default-settings", "-e", name_setting(arena, stem),
                            arena_format(arena, "%s.gp", stem), NULL},
        .folder = "/"};
    int status = 0;
    const bool drawn = process_run(&command, seconds, &status, error);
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
                                   [PLOT_RANKS] = ranks_script,
                                   [PLOT_WIRING] = wiring_script};
    fprintf(figure->script.out, "height = %.1f\ntop = %.1f\nfoot = %.1f\n\n%s\n%s\n%s",
            ceil(figure->top + height + figure->foot), figure->top, figure->foot, style_script,
            scripts[kind], formats_script);
    const bool data_written = draft_commit(&figure->data, error);
    if (!draft_commit(&figure->script, error) || !data_written || !write_caption(figure, error) ||
        !run_gnuplot(figure, error))
        return false;
    if (figure->plot->drawn != NULL)
        APPEND(figure->plot->arena, figure->plot->drawn, figure->texts);
    return true;
}

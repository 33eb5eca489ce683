#include "harness/figure.h"

#include "common/embed.h"
#include "common/memory.h"
#include "harness/process.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#define GNUPLOT_SECONDS 60

EMBED_TEXT(style_script, "plots/style.gp");
EMBED_TEXT(overview_script, "plots/overview.gp");
EMBED_TEXT(throughput_script, "plots/throughput.gp");
EMBED_TEXT(levels_script, "plots/levels.gp");
EMBED_TEXT(formats_script, "plots/formats.gp");

void figure_quote(FILE *out, const char *text)
{
    fputc('"', out);
    for (; *text != '\0'; text++)
        fputc(isalnum((unsigned char)*text) || strchr(" =_.,:;/%()+-", *text) ? *text : '?', out);
    fputc('"', out);
}

void figure_set(const struct figure *figure, const char *variable, const char *format, ...)
{
    char text[512];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    fprintf(figure->script.out, "%s = ", variable);
    figure_quote(figure->script.out, text);
    fputc('\n', figure->script.out);
}

static bool open_part(struct draft *draft, const struct figure *figure, const char *ending,
                      struct error *error)
{
    char *const name = text_format("%s.%s", figure->name, ending);
    const bool opened = draft_open(draft, figure->gallery->folder, name, error);
    free(name);
    return opened;
}

bool figure_begin(struct figure *figure, const struct gallery *gallery, const char *name,
                  int height_pixels, struct error *error)
{
    *figure = (struct figure){.gallery = gallery, .name = name};
    struct error unheard;
    if (!open_part(&figure->data, figure, "dat", error))
        return false;
    if (!open_part(&figure->script, figure, "gp", error)) {
        draft_commit(&figure->data, &unheard);
        return false;
    }
    fprintf(figure->script.out, "# To redraw, in this folder: gnuplot %s.gp\nheight = %d\n", name,
            height_pixels);
    figure_set(figure, "name", "%s", name);
    return true;
}

bool figure_draw(struct figure *figure, enum plot plot, struct error *error)
{
    const char *const scripts[] = {[PLOT_OVERVIEW] = overview_script,
                                   [PLOT_THROUGHPUT] = throughput_script,
                                   [PLOT_LEVELS] = levels_script};
    fprintf(figure->script.out, "\n%s\n%s\n%s", style_script, scripts[plot], formats_script);
    const bool data_written = draft_commit(&figure->data, error);
    if (!draft_commit(&figure->script, error) || !data_written)
        return false;
    char *const script = text_format("%s.gp", figure->name);
    const struct command_line command = {(char *[]){"gnuplot", "--default-settings", script, NULL},
                                         NULL, figure->gallery->folder};
    int status = 0;
    const bool drawn = process_run(&command, GNUPLOT_SECONDS, &status, error);
    free(script);
    if (drawn)
        json_array_append_new(figure->gallery->drawn, json_string(figure->name));
    else if (status == EXIT_NOT_FOUND)
        error_set(error, "gnuplot is not installed (on Debian and Ubuntu: gnuplot-nox)");
    else
        error_set(error, "gnuplot failed: %s", error->text);
    return drawn;
}

#include "harness/output/report/report.h"

#include "common/embed.h"

#include <stdlib.h>
#include <string.h>

#define MAX_FRONT_PAGES 6 /* of more runs, only the last gets one */

EMBED_TEXT(report_head, "harness/output/report/head.html");

/* With the tables that follow the figures, the page stays small enough to mail. */
#define MAX_BYTES_BEFORE_TABLES 6000000

/* An SVG that is embedded as an image cannot clash with the page's ids or run a script. */
static void print_figure(FILE *out, const struct figure_texts *figure, const char *svg)
{
    if (ftell(out) + (long)strlen(svg) > MAX_BYTES_BEFORE_TABLES) {
        fprintf(out, "<p>The figure <code>%s.svg</code> is too large for this page.</p>\n",
                figure->name);
        return;
    }
    fprintf(out, "<img id=\"%s\" alt=\"", figure->name);
    text_print_for_markup(out, figure->heading);
    fputs("\" src=\"data:image/svg+xml,", out);
    for (const unsigned char *letter = (const unsigned char *)svg; *letter != '\0'; letter++) {
        if (*letter < ' ' || *letter > '~' || strchr("\"%#&?", *letter) != NULL)
            fprintf(out, "%%%02X", *letter);
        else
            fputc(*letter, out);
    }
    fputs("\">\n", out);
}

static bool print_figures(struct html html, const struct plot_context *plot, bool of_nodes,
                          struct error *error)
{
    FOR_EACH (const struct figure_texts, figure, *plot->drawn) {
        if (figure->shows_nodes != of_nodes)
            continue;
        char *const svg = text_read_file(
            arena_format(html.arena, "%s/%s.svg", plot->folder, figure->name), error);
        if (svg == NULL)
            return false;
        print_figure(html.out, figure, svg);
        free(svg);
    }
    return true;
}

bool report_write(const struct plot_context *plot, const char *folder, struct error *error)
{
    struct draft report;
    if (!draft_open(&report, folder, "report.html", error))
        return false;
    const struct html html = {report.out, &(struct arena){0}};
    const struct summaries runs = plot->runs;
    fputs(report_head, html.out);
    for (int64_t i = runs.count > MAX_FRONT_PAGES ? runs.count - 1 : 0; i < runs.count; i++) {
        report_print_front_page(html, plot->catalog, &runs.items[i]);
        report_print_nodes(html, &runs.items[i]);
    }
    report_print_floors(html, plot->entries);
    bool good = print_figures(html, plot, true, error);
    report_print_forecasts(html, plot->entries);
    report_print_findings(html, plot->entries);
    fputs("<h2 id=\"figures\">Figures</h2>\n", html.out);
    good = good && print_figures(html, plot, false, error);
    report_print_results(html, plot->entries);
    report_print_profiles(html, plot->entries);
    report_print_metrics(html, plot->entries);
    report_print_studies(html, plot->entries);
    report_print_declared_work(html, plot->entries);
    report_print_counters(html, plot->entries);
    arena_release(html.arena);
    fputs("<h2 id=\"machine\">Machine</h2>\n", html.out);
    FOR_EACH (const struct summary, summary, runs) {
        report_print_machine(html, summary);
        arena_release(html.arena);
    }
    fputs("</html>\n", html.out);
    return draft_commit(&report, error) && good;
}

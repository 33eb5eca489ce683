#include "harness/output/report/report.h"

#include "common/embed.h"
#include "common/memory.h"
#include "common/text.h"
#include "harness/output/report/sections.h"
#include "harness/records/summary.h"

#include <stdlib.h>
#include <string.h>

#define MAX_FRONT_PAGES 6 /* of more runs, only the last gets one */

EMBED_TEXT(report_head, "harness/output/report/head.html");

/* With the tables that follow the figures, the page stays small enough to mail. */
#define MAX_BYTES_BEFORE_TABLES 6000000

/* An SVG that is embedded as an image cannot clash with the page's ids or run a script. */
static bool print_figure(FILE *out, const char *folder, const json_t *figure, struct error *error)
{
    char *const path = text_format("%s/%s.svg", folder, entry_text(figure, "name"));
    char *const svg = text_read_file(path, error);
    free(path);
    if (svg == NULL)
        return false;
    if (ftell(out) + (long)strlen(svg) > MAX_BYTES_BEFORE_TABLES) {
        fprintf(out, "<p>The figure <code>%s.svg</code> is too large for this page.</p>\n",
                entry_text(figure, "name"));
        free(svg);
        return true;
    }
    fprintf(out, "<img id=\"%s\" alt=\"", entry_text(figure, "name"));
    text_print_for_markup(out, entry_text(figure, "heading"));
    fputs("\" src=\"data:image/svg+xml,", out);
    for (const unsigned char *letter = (const unsigned char *)svg; *letter != '\0'; letter++) {
        if (*letter < ' ' || *letter > '~' || strchr("\"%#&?", *letter) != NULL)
            fprintf(out, "%%%02X", *letter);
        else
            fputc(*letter, out);
    }
    fputs("\">\n", out);
    free(svg);
    return true;
}

static bool print_figures(FILE *out, const struct plot_context *plot, bool of_nodes,
                          struct error *error)
{
    bool good = true;
    for (size_t i = 0; good && i < json_array_size(plot->drawn); i++) {
        const json_t *const figure = json_array_get(plot->drawn, i);
        if (json_is_true(entry_get(figure, "shows_nodes")) == of_nodes)
            good = print_figure(out, plot->folder, figure, error);
    }
    return good;
}

bool report_write(const struct plot_context *plot, const char *folder, struct error *error)
{
    const json_t *const runs = plot->runs;
    struct draft report;
    if (!draft_open(&report, folder, "report.html", error))
        return false;
    fputs(report_head, report.out);
    const size_t count = json_array_size(runs);
    for (size_t i = count > MAX_FRONT_PAGES ? count - 1 : 0; i < count; i++) {
        report_print_front_page(report.out, plot->catalog, json_array_get(runs, i));
        report_print_nodes(report.out, json_array_get(runs, i));
    }
    report_print_floors(report.out, plot->entries);
    bool good = print_figures(report.out, plot, true, error);
    report_print_findings(report.out, plot->entries);
    fputs("<h2 id=\"figures\">Figures</h2>\n", report.out);
    good = good && print_figures(report.out, plot, false, error);
    report_print_results(report.out, plot->entries);
    report_print_counters(report.out, plot->entries);
    fputs("<h2 id=\"machine\">Machine</h2>\n", report.out);
    for (size_t i = 0; i < json_array_size(runs); i++)
        report_print_machine(report.out, json_array_get(runs, i));
    fputs("</html>\n", report.out);
    return draft_commit(&report, error) && good;
}

#include "harness/report.h"

#include "common/numbers.h"
#include "harness/table.h"
#include "harness/text.h"

#include <string.h>

static const char HEAD[] =
    "<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
    "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
    "<title>headroom report</title>\n<style>\n"
    "body { font: 15px/1.45 system-ui, sans-serif; max-width: 72em; margin: 2em auto; padding: 0 "
    "1em }\n"
    "img { display: block; max-width: 100%; margin: 1.5em 0 }\n"
    "div { overflow-x: auto } table { border-collapse: collapse }\n"
    "th, td { padding: .2em .6em; text-align: right; white-space: nowrap; border-top: 1px solid "
    "#ddd }\n"
    "th:first-child, td:first-child, .facts td { text-align: left; white-space: normal }\n"
    "small { display: block; color: #a40 }\n</style>\n<h1>headroom report</h1>\n";

static void print_element(FILE *out, const char *tag, const char *text)
{
    fprintf(out, "<%s>", tag);
    text_print_for_markup(out, text);
    fprintf(out, "</%s>", tag);
}

static void print_facts(FILE *out, const json_t *run)
{
    static const char *const facts[][2] = {
        {"started", "started"},         {"host", "host"},
        {"processor", "topology.cpu"},  {"MPI", "mpi_library"},
        {"compiler", "build.compiler"}, {"flags", "build.flags"},
        {"headroom", "build.version"},  {"commit", "build.commit"}};
    if (!json_is_true(entry_get(run, "completed")))
        fputs("<p><strong>This run is incomplete.</strong></p>\n", out);
    fputs("<table class=\"facts\">\n<tr><th>command</th><td><code>", out);
    const json_t *const command = entry_get(run, "command");
    for (size_t i = 0; i < json_array_size(command); i++) {
        text_print_for_markup(out, json_string_value(json_array_get(command, i)));
        fputc(' ', out);
    }
    fputs("</code></td></tr>\n", out);
    for (size_t i = 0; i < COUNT_OF(facts); i++) {
        fprintf(out, "<tr><th>%s</th>", facts[i][0]);
        print_element(out, "td", entry_text(run, facts[i][1]));
        fputs("</tr>\n", out);
    }
    fputs("</table>\n", out);
}

static void print_cells(FILE *out, const char *tag, struct table_row row)
{
    for (int i = 0; i < TABLE_COLUMNS; i++)
        print_element(out, tag, row.cells[i].text);
    fputs("</tr>\n", out);
}

static void print_results(FILE *out, const json_t *entries)
{
    fputs("<h2>Results</h2>\n<div><table>\n<tr><th>case</th>", out);
    print_cells(out, "th", table_heading());
    size_t index = 0;
    const json_t *entry = NULL;
    json_array_foreach (entries, index, entry) {
        fputs("<tr><td title=\"", out);
        text_print_for_markup(out, entry_text(entry, "id"));
        fputs("\">", out);
        text_print_for_markup(out, entry_text(entry, "label"));
        json_t *const notes = table_notes(entry);
        for (size_t i = 0; i < json_array_size(notes); i++)
            print_element(out, "small", json_string_value(json_array_get(notes, i)));
        json_decref(notes);
        fputs("</td>", out);
        print_cells(out, "td", table_row(entry));
    }
    fputs("</table></div>\n", out);
    print_element(out, "p", table_legend());
}

bool report_write(const struct summary *summary, const struct gallery *gallery, const char *folder,
                  struct error *error)
{
    struct draft report;
    if (!draft_open(&report, folder, "report.html", error))
        return false;
    fputs(HEAD, report.out);
    print_facts(report.out, summary->run);
    for (size_t i = 0; i < json_array_size(gallery->drawn); i++) {
        const char *const name = entry_text(json_array_get(gallery->drawn, i), "name");
        fprintf(report.out, "<img src=\"figures/%s.svg\" alt=\"Figure: %s\">\n", name, name);
    }
    print_results(report.out, summary->cases);
    fputs("\n</html>\n", report.out);
    return draft_commit(&report, error);
}

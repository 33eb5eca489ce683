/* The report's sortable tables. */
#include "harness/output/report/sections.h"

#include "common/text.h"
#include "harness/output/entries.h"
#include "harness/output/report/html.h"
#include "harness/output/table.h"
#include "harness/records/summary.h"

#include <stdlib.h>
#include <string.h>

static void print_heading(FILE *out, const char *text)
{
    fputs("<th>", out);
    html_print_element(out, "button", text);
}

/* Its cell stays open. */
static void begin_row(FILE *out, const json_t *entry)
{
    char *const title = entry_title(entry);
    fputs("\n<tr><td title=\"", out);
    text_print_for_markup(out, entry_text(entry, "id"));
    fputs("\">", out);
    text_print_for_markup(out, title);
    free(title);
}

static void print_result(FILE *out, const json_t *entry)
{
    begin_row(out, entry);
    json_t *const notes = table_notes(entry);
    for (size_t i = 0; i < json_array_size(notes); i++)
        html_print_element(out, "small", json_string_value(json_array_get(notes, i)));
    json_decref(notes);
    const struct table_row row = table_row(entry);
    const double seconds = entry_number(entry, "seconds.median");
    const double values[TABLE_COLUMNS - 1] = {
        seconds, entry_number(entry, "rate.value"),
        seconds > 0
            ? (entry_number(entry, "seconds.high") - entry_number(entry, "seconds.low")) / seconds
            : 0,
        entry_number(entry, "peak.value"), entry_number(entry, "percent_of_peak")};
    for (int i = 0; i < TABLE_COLUMNS; i++) {
        if (entry_is_ok(entry) && i < TABLE_COLUMNS - 1 && strcmp(row.cells[i].text, "-") != 0)
            fprintf(out, "<td data-value=\"%.6g\">", values[i]);
        else
            fputs("<td>", out);
        text_print_for_markup(out, row.cells[i].text);
    }
}

void report_print_results(FILE *out, const json_t *entries)
{
    fputs("<h2 id=\"results\">Results</h2>\n<div><table class=\"sortable\">\n<thead><tr>", out);
    print_heading(out, "case");
    for (int i = 0; i < TABLE_COLUMNS; i++)
        print_heading(out, table_heading().cells[i].text);
    fputs("<tbody>", out);
    for (size_t i = 0; i < json_array_size(entries); i++)
        print_result(out, json_array_get(entries, i));
    fputs("\n</table></div>\n", out);
    fputs("<p class=\"legend\">", out);
    text_print_for_markup(out, table_legend());
    fputs("</p>\n", out);
}

static const json_t *counter_of(const json_t *entry, const char *name)
{
    const json_t *const value = json_object_get(entry_get(entry, "counters"), name);
    return value != NULL ? value : json_object_get(entry_get(entry, "derived"), name);
}

static void print_counter_rows(FILE *out, const json_t *entries, json_t *names)
{
    const char *name = NULL;
    const json_t *unused = NULL;
    fputs(
        "<p>For one operation, over all threads.</p>\n<div><table class=\"sortable\">\n<thead><tr>",
        out);
    print_heading(out, "case");
    json_object_foreach (names, name, unused)
        print_heading(out, name);
    fputs("<tbody>", out);
    size_t index = 0;
    const json_t *entry = NULL;
    json_array_foreach (entries, index, entry) {
        if (json_object_size(entry_get(entry, "counters")) == 0)
            continue;
        begin_row(out, entry);
        json_object_foreach (names, name, unused) {
            const double value = json_number_value(counter_of(entry, name));
            fprintf(out,
                    json_is_number(counter_of(entry, name)) ? "<td data-value=\"%.6g\">%.3g"
                                                            : "<td>",
                    value, value);
        }
    }
    fputs("\n</table></div>\n", out);
}

void report_print_counters(FILE *out, const json_t *entries)
{
    json_t *const names = json_object();
    json_t *const reasons = json_object();
    const char *name = NULL;
    json_t *value = NULL;
    for (size_t i = 0; i < 2 * json_array_size(entries); i++) {
        json_object_foreach (
            entry_get(json_array_get(entries, i / 2), i % 2 ? "derived" : "counters"), name,
            value) {
            if (json_is_number(value))
                json_object_set(names, name, value);
        }
        json_object_update(reasons, entry_get(json_array_get(entries, i / 2), "counter_reasons"));
    }
    fputs("<h2 id=\"counters\">Counters</h2>\n", out);
    if (json_object_size(names) > 0)
        print_counter_rows(out, entries, names);
    else
        fputs("<p>Nothing was counted.</p>\n", out);
    json_object_foreach (reasons, name, value) {
        fputs("<small>", out);
        text_print_for_markup(out, name);
        fputs(" is missing: ", out);
        text_print_for_markup(out, json_string_value(value));
        fputs("</small>\n", out);
    }
    json_decref(reasons);
    json_decref(names);
}

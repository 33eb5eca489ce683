/* The report's sortable tables. */
#include "harness/output/report/sections.h"

#include "common/numbers.h"
#include "common/text.h"
#include "harness/output/entries.h"
#include "harness/output/report/html.h"
#include "harness/output/table.h"
#include "harness/records/summary.h"

#include <stdlib.h>
#include <string.h>

#define MAX_ROWS 3000 /* a browser sorts so many at once, and the file stays small */

static bool fails_run(const json_t *entry)
{
    return entry_is(entry, "status", "failed") ||
           json_array_size(entry_get(entry, "missed_floors")) > 0;
}

/* A new array of the entries that have the member `path`. Of too many, it keeps those that fail the
 * run and then the first, and says so. */
static json_t *rows_of(FILE *out, const json_t *entries, const char *path)
{
    json_t *const rows = json_array();
    size_t index = 0;
    json_t *entry = NULL;
    json_array_foreach (entries, index, entry) {
        if (entry_is_set(entry, path))
            json_array_append(rows, entry);
    }
    if (json_array_size(rows) <= MAX_ROWS)
        return rows;
    fprintf(out,
            "<p>The table shows %d of %zu cases, starting with any that fail the run. summary.csv "
            "has them all.</p>\n",
            MAX_ROWS, json_array_size(rows));
    json_t *const kept = json_array();
    for (int pass = 0; pass < 2; pass++) {
        json_array_foreach (rows, index, entry) {
            if (fails_run(entry) == (pass == 0) && json_array_size(kept) < MAX_ROWS)
                json_array_append(kept, entry);
        }
    }
    json_decref(rows);
    return kept;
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
    fputs("<h2 id=\"results\">Results</h2>\n", out);
    json_t *const rows = rows_of(out, entries, "id");
    fputs("<div><table class=\"sortable results\">\n<thead><tr>", out);
    html_print_sort_heading(out, "case");
    for (int i = 0; i < TABLE_COLUMNS; i++)
        html_print_sort_heading(out, table_heading().cells[i].text);
    fputs("<tbody>", out);
    for (size_t i = 0; i < json_array_size(rows); i++)
        print_result(out, json_array_get(rows, i));
    json_decref(rows);
    fputs("\n</table></div>\n", out);
    fputs("<p class=\"legend\">", out);
    text_print_for_markup(out, table_legend());
    fputs("</p>\n", out);
}

static void print_floor(FILE *out, const json_t *entry, const json_t *floor)
{
    begin_row(out, entry);
    html_print_element(out, "td", entry_text(floor, "key"));
    html_print_element(out, "td", entry_text(floor, "expected"));
    html_print_element(out, "td",
                       entry_is_set(floor, "measured") ? entry_text(floor, "measured") : "nothing");
    fputs(json_is_true(entry_get(floor, "met")) ? "<td>met" : "<td class=\"fault\">missed", out);
}

void report_print_floors(FILE *out, const json_t *entries)
{
    static const char *const HEADINGS[] = {"case", "floor", "expected", "measured", "result"};
    size_t first = 0;
    while (first < json_array_size(entries) &&
           !entry_is_set(json_array_get(entries, first), "floors"))
        first++;
    if (first == json_array_size(entries))
        return;
    fputs("<h2>Floors</h2>\n", out);
    json_t *const rows = rows_of(out, entries, "floors");
    fputs("<div><table class=\"sortable\">\n<thead><tr>", out);
    for (size_t i = 0; i < COUNT_OF(HEADINGS); i++)
        html_print_sort_heading(out, HEADINGS[i]);
    fputs("<tbody>", out);
    for (size_t i = 0; i < json_array_size(rows); i++) {
        const json_t *const floors = entry_get(json_array_get(rows, i), "floors");
        for (size_t j = 0; j < json_array_size(floors); j++)
            print_floor(out, json_array_get(rows, i), json_array_get(floors, j));
    }
    fputs("\n</table></div>\n", out);
    json_decref(rows);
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
    json_t *const rows = rows_of(out, entries, "counters");
    fputs(
        "<p>For one operation, over all threads.</p>\n<div><table class=\"sortable\">\n<thead><tr>",
        out);
    html_print_sort_heading(out, "case");
    json_object_foreach (names, name, unused)
        html_print_sort_heading(out, name);
    fputs("<tbody>", out);
    size_t index = 0;
    const json_t *entry = NULL;
    json_array_foreach (rows, index, entry) {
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
    json_decref(rows);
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

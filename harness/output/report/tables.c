/* The report's sortable tables. */
#include "harness/output/report/report.h"

#include "harness/output/metrics.h"
#include "harness/output/table.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define MAX_ROWS 3000 /* a browser sorts so many at once, and the file stays small */

static bool fails_run(const struct entry *entry)
{
    return entry->status == STATUS_FAILED || entry->missed_floors.count > 0;
}

/* Of too many entries, it keeps those that fail the run and then the first, and says so. */
static struct entries rows_of(struct html html, struct entries entries)
{
    if (entries.count <= MAX_ROWS)
        return entries;
    fprintf(html.out,
            "<p>The table shows %d of %lld cases, starting with any that fail the run. summary.csv "
            "has them all.</p>\n",
            MAX_ROWS, (long long)entries.count);
    struct entries kept = {0};
    for (int pass = 0; pass < 2; pass++) {
        FOR_EACH_POINTER (const struct entry, entry, entries) {
            if (fails_run(entry) == (pass == 0) && kept.count < MAX_ROWS)
                APPEND(html.arena, &kept, entry);
        }
    }
    return kept;
}

/* Its cell stays open. */
static void begin_row(struct html html, const struct entry *entry)
{
    html_print_after(html, "\n<tr><td title=\"", entry->spec.id);
    html_print_after(html, "\">", entry_title(html.arena, entry));
}

static void print_result(struct html html, const struct entry *entry)
{
    begin_row(html, entry);
    const struct texts notes = table_notes(html.arena, entry);
    FOR_EACH_POINTER (const char, note, notes)
        html_print_element(html, "small", note);
    const struct table_row row = table_row(entry);
    const struct spread seconds = entry->seconds;
    const double values[TABLE_COLUMNS - 1] = {
        seconds.median, entry->rate.value, (seconds.high - seconds.low) / seconds.median,
        entry->peak != NULL ? entry->peak->value : 0, entry->percent.median};
    for (int i = 0; i < TABLE_COLUMNS; i++) {
        if (entry_is_ok(entry) && i < TABLE_COLUMNS - 1 && strcmp(row.cells[i].text, "-") != 0)
            fprintf(html.out, "<td data-value=\"%.6g\">", values[i]);
        else
            fputs("<td>", html.out);
        text_print_for_markup(html.out, row.cells[i].text);
    }
}

void report_print_results(struct html html, struct entries entries)
{
    const struct table_row heading = table_heading();
    struct texts headings = TEXTS("case");
    for (int i = 0; i < TABLE_COLUMNS; i++)
        APPEND(html.arena, &headings, heading.cells[i].text);
    fputs("<h2 id=\"results\">Results</h2>\n", html.out);
    const struct entries rows = rows_of(html, entries);
    html_begin_table(html, " results", headings);
    FOR_EACH_POINTER (const struct entry, entry, rows)
        print_result(html, entry);
    html_end_table(html);
    html_print_after(html, "<p class=\"legend\">", table_legend());
    fputs("</p>\n", html.out);
}

static void print_metric(struct html html, const struct entry *entry,
                         const struct entry_metric *metric)
{
    begin_row(html, entry);
    if (metric->reason != NULL)
        html_print_element(html, "small", arena_format(html.arena, "missing: %s", metric->reason));
    const struct texts cells = metric_cells(html.arena, metric);
    FOR_EACH_POINTER (const char, cell, cells) {
        char *end = NULL;
        const double value = strtod(cell, &end);
        fprintf(html.out,
                end > cell && *end == '\0' && isfinite(value) ? "<td data-value=\"%.12g\">"
                                                              : "<td>",
                value);
        text_print_for_markup(html.out, cell);
    }
}

void report_print_metrics(struct html html, struct entries entries)
{
    const struct entries printing = entries_where(html.arena, entries, entry_has_metrics);
    if (printing.count == 0)
        return;
    fputs("<h2 id=\"metrics\">The programs' own metrics</h2>\n", html.out);
    const struct entries rows = rows_of(html, printing);
    struct texts headings = TEXTS("case");
    texts_extend(html.arena, &headings, metric_headings(html.arena));
    html_begin_table(html, "", headings);
    FOR_EACH_POINTER (const struct entry, entry, rows) {
        FOR_EACH (const struct entry_metric, metric, entry->metrics)
            print_metric(html, entry, metric);
    }
    html_end_table(html);
    html_print_after(html, "<p class=\"legend\">", metric_legend());
    fputs("</p>\n", html.out);
}

static bool has_floors(const struct entry *entry)
{
    return entry->floors.count > 0;
}

void report_print_floors(struct html html, struct entries entries)
{
    const struct entries judged = entries_where(html.arena, entries, has_floors);
    if (judged.count == 0)
        return;
    fputs("<h2>Floors</h2>\n", html.out);
    const struct entries rows = rows_of(html, judged);
    html_begin_table(html, "", TEXTS("case", "floor", "expected", "measured", "result"));
    FOR_EACH_POINTER (const struct entry, entry, rows) {
        FOR_EACH (const struct floor, floor, entry->floors) {
            begin_row(html, entry);
            html_print_element(html, "td", floor->key);
            html_print_element(html, "td", floor->expected);
            html_print_element(html, "td", floor->measured != NULL ? floor->measured : "nothing");
            fputs(floor->met ? "<td>met" : "<td class=\"fault\">missed", html.out);
        }
    }
    html_end_table(html);
}

/* A count or a ratio of counts. NaN where the entry has none. */
static double counter_of(const struct entry *entry, const char *name)
{
    const struct event_count *const count = event_count_named(entry->counters, name);
    if (count != NULL)
        return count->value;
    FOR_EACH (const struct named_number, ratio, entry->derived) {
        if (strcmp(ratio->name, name) == 0)
            return ratio->number;
    }
    return NAN;
}

static void print_counter_rows(struct html html, struct entries entries, struct texts names)
{
    const struct entries rows = rows_of(html, entries);
    struct texts headings = TEXTS("case");
    texts_extend(html.arena, &headings, names);
    fputs("<p>For one operation, over all threads.</p>\n", html.out);
    html_begin_table(html, "", headings);
    FOR_EACH_POINTER (const struct entry, entry, rows) {
        if (!entry_is_ok(entry) || entry->counters.count == 0)
            continue;
        begin_row(html, entry);
        FOR_EACH_POINTER (const char, name, names) {
            const double value = counter_of(entry, name);
            fprintf(html.out, isfinite(value) ? "<td data-value=\"%.6g\">%.3g" : "<td>", value,
                    value);
        }
    }
    html_end_table(html);
}

static void add_name(struct arena *arena, struct texts *names, const char *name, double value)
{
    if (isfinite(value) && texts_find(*names, name) < 0)
        APPEND(arena, names, name);
}

void report_print_counters(struct html html, struct entries entries)
{
    struct texts names = {0};
    struct named_texts reasons = {0};
    FOR_EACH_POINTER (const struct entry, entry, entries) {
        FOR_EACH (const struct event_count, count, entry->counters) {
            add_name(html.arena, &names, count->name, count->value);
            if (count->reason != NULL)
                named_text_set(html.arena, &reasons, count->name, count->reason);
        }
        FOR_EACH (const struct named_number, ratio, entry->derived)
            add_name(html.arena, &names, ratio->name, ratio->number);
    }
    fputs("<h2 id=\"counters\">Counters</h2>\n", html.out);
    if (names.count > 0)
        print_counter_rows(html, entries, names);
    else
        fputs("<p>Nothing was counted.</p>\n", html.out);
    FOR_EACH (const struct named_text, reason, reasons) {
        html_print_after(html, "<small>", reason->name);
        html_print_after(html, " is missing: ", reason->text);
        fputs("</small>\n", html.out);
    }
}

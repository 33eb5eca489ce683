#include "harness/output/table.h"

#include "common/numbers.h"
#include "harness/api/benchmark.h"
#include "harness/records/faults.h"
#include "harness/records/stability.h"
#include "harness/records/summary.h"
#include "harness/records/time_split.h"

#include <stdlib.h>
#include <string.h>

struct table_row table_heading(void)
{
    return (struct table_row){{{"time"}, {"rate"}, {"spread"}, {"peak"}, {"% of peak"}, {"limit"}}};
}

const char *table_legend(void)
{
    return "time:   of one operation.\n"
           "spread: the range of the launches' times over their median; from six launches up, the "
           "width\n"
           "        of a 95% interval. A ! marks an unstable case.\n"
           "limit:  what sets the peak. (self) means that headroom's own code was timed to find "
           "the peak,\n"
           "        so a slowdown of the whole machine or MPI would not lower the percentage.";
}

struct table_row table_row(const json_t *entry)
{
    struct table_row row = {0};
    const size_t room = sizeof row.cells[0].text;
    if (!entry_is_ok(entry)) {
        snprintf(row.cells[0].text, room, "%s", entry_text(entry, "status"));
        return row;
    }
    const char *const unit = entry_text(entry, "rate.unit");
    const char *const source = entry_text(entry, "peak.source");
    const double seconds = entry_number(entry, "seconds.median");
    const double width = entry_number(entry, "seconds.high") - entry_number(entry, "seconds.low");
    row.cells[0] = format_seconds(seconds);
    row.cells[1] = format_rate(entry_number(entry, "rate.value"), unit);
    if (entry_number(entry, "launches") > 1)
        snprintf(row.cells[2].text, room, "%s%.1f%%", entry_is_unstable(entry) ? "! " : "",
                 100 * width / seconds);
    else
        snprintf(row.cells[2].text, room, "-");
    const char *const basis = entry_text(entry, "basis");
    if (!entry_is_set(entry, "percent_of_peak")) {
        row.cells[3] = row.cells[4] = (struct short_text){"-"};
        snprintf(row.cells[5].text, room, "%s", strcmp(basis, "measured") != 0 ? basis : "-");
        return row;
    }
    row.cells[3] = format_rate(entry_number(entry, "peak.value"), unit);
    snprintf(row.cells[4].text, room, "%.1f%%", entry_number(entry, "percent_of_peak"));
    const bool own_source = strcmp(source, "measured") != 0 && strcmp(source, basis) != 0;
    const bool own_basis = strcmp(basis, "measured") != 0;
    snprintf(row.cells[5].text, room, "%s%s%s%s%s%s", entry_text(entry, "peak.limit"),
             own_source ? " (" : "", own_source ? source : "", own_source ? ")" : "",
             own_basis ? ", " : "", own_basis ? basis : "");
    return row;
}

json_t *table_notes(const json_t *entry)
{
    json_t *const notes = json_array();
    if (!entry_is_ok(entry))
        texts_add_once(notes, "%s: %s", entry_text(entry, "status"), entry_text(entry, "reason"));
    size_t index = 0;
    const json_t *text = NULL;
    json_array_foreach (entry_get(entry, "missed_floors"), index, text)
        texts_add_once(notes, "missed its floor: %s", json_string_value(text));
    json_array_foreach (entry_get(entry, "warnings"), index, text)
        texts_add_once(notes, "warning: %s", json_string_value(text));
    if (entry_is_unstable(entry))
        texts_add_once(notes, "unstable: the launches differ by more than a quarter");
    if (*entry_text(entry, "details.remark") != '\0')
        texts_add_once(notes, "%s", entry_text(entry, "details.remark"));
    return notes;
}

/* widths[0] is the case's column. Numbers stand to the right, words to the left. */
static void print_row(FILE *out, const char *label, const struct table_row *row, const int *widths,
                      bool padded)
{
    fprintf(out, "%-*s", widths[0], label);
    for (int i = 0; i < TABLE_COLUMNS && (padded || row->cells[i].text[0] != '\0'); i++) {
        const int width = i < TABLE_COLUMNS - 1 ? widths[i + 1] : padded ? -widths[i + 1] : 0;
        fprintf(out, "  %*s", width, row->cells[i].text);
    }
}

static void widen(int *widths, const char *label, const struct table_row *row)
{
    for (int i = 0; i <= TABLE_COLUMNS; i++)
        widths[i] =
            (int)larger(widths[i], (int64_t)strlen(i == 0 ? label : row->cells[i - 1].text));
}

void table_print(FILE *out, const json_t *entries)
{
    int widths[TABLE_COLUMNS + 1] = {0};
    struct table_row row = table_heading();
    widen(widths, "case", &row);
    size_t index = 0;
    const json_t *entry = NULL;
    json_array_foreach (entries, index, entry) {
        row = table_row(entry);
        widen(widths, entry_text(entry, "label"), &row);
    }
    row = table_heading();
    print_row(out, "case", &row, widths, false);
    fputc('\n', out);
    json_t *const numbers = json_object(); /* each distinct note is printed once, by number */
    json_array_foreach (entries, index, entry) {
        json_t *const notes = table_notes(entry);
        row = table_row(entry);
        print_row(out, entry_text(entry, "label"), &row, widths,
                  json_array_size(notes) > 0 && entry_is_ok(entry));
        for (size_t i = 0; i < json_array_size(notes); i++) {
            const char *const note = json_string_value(json_array_get(notes, i));
            if (json_object_get(numbers, note) == NULL)
                entry_set_integer(numbers, note, (int64_t)json_object_size(numbers) + 1);
            fprintf(out, " [%lld]", (long long)entry_integer(numbers, note));
        }
        fputc('\n', out);
        json_decref(notes);
    }
    fprintf(out, "\n%s\n", table_legend());
    const char *note = NULL;
    const json_t *number = NULL;
    json_object_foreach (numbers, note, number)
        fprintf(out, "[%lld] %s\n", (long long)json_integer_value(number), note);
    json_decref(numbers);
    char *const hosts = faults_host_list(entries);
    if (*hosts != '\0')
        fprintf(out, "\nTo keep jobs off the outliers: --exclude=%s\n", hosts);
    free(hosts);
}

void table_print_time_split(FILE *out, const json_t *entries)
{
    int width = 0;
    bool with_transit = false;
    size_t index = 0;
    const json_t *entry = NULL;
    json_array_foreach (entries, index, entry) {
        if (entry_is_set(entry, "time_split"))
            width = (int)larger(width, (int64_t)strlen(entry_text(entry, "label")));
    }
    if (width == 0)
        return;
    fprintf(out, "%-*s  %9s", width, "case", "time");
    for (int i = 0; i < TIME_SPLIT_PARTS; i++)
        fprintf(out, "  %10s", TIME_SPLIT_NAMES[i]);
    json_array_foreach (entries, index, entry) {
        const json_t *const split = entry_get(entry, "time_split");
        const double seconds = entry_number(entry, "seconds.median");
        if (split == NULL)
            continue;
        fprintf(out, "\n%-*s  %9s", width, entry_text(entry, "label"),
                format_seconds(seconds).text);
        for (int i = 0; i < TIME_SPLIT_PARTS; i++)
            fprintf(out, "  %9.0f%%", 100 * entry_number(split, TIME_SPLIT_NAMES[i]) / seconds);
        if (!entry_is(entry, "basis", "measured"))
            fprintf(out, "  %s", entry_text(entry, "basis"));
        fputs(entry_is_unstable(entry) ? "  unstable" : "", out);
        with_transit |= time_split_counts_transit_as_waiting(entry);
    }
    fprintf(out,
            "\n\nbound: the time at the peak. computing, exchanging: the time in each beyond the "
            "bound.\n"
            "waiting: for slower ranks%s.\n\n",
            with_transit ? " and, in a run of this age, for messages in transit" : "");
}

#include "harness/output/table.h"

#include "common/numbers.h"
#include "harness/analysis/tolerance.h"
#include "harness/output/study_table.h"
#include "harness/records/faults.h"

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

struct table_row table_row(const struct entry *entry)
{
    struct table_row row = {0};
    const size_t room = sizeof row.cells[0].text;
    if (!entry_is_ok(entry)) {
        snprintf(row.cells[0].text, room, "%s", STATUS_NAMES[entry->status]);
        return row;
    }
    const struct spread seconds = entry->seconds;
    row.cells[0] = format_seconds(seconds.median);
    row.cells[1] = format_rate(entry->rate.value, entry->rate.unit);
    row.cells[2] = row.cells[3] = row.cells[4] = (struct short_text){"-"};
    if (entry->launches > 1)
        snprintf(row.cells[2].text, room, "%s%.40s", entry->unstable ? "! " : "",
                 format_percent(100 * (seconds.high - seconds.low) / seconds.median, 1).text);
    const char *const basis = BASIS_NAMES[entry->basis];
    const bool own_basis = entry->basis != BASIS_MEASURED;
    if (entry->peak == NULL) {
        snprintf(row.cells[5].text, room, "%s", own_basis ? basis : "-");
        if (entry_is_forecast(entry))
            snprintf(row.cells[5].text, room, "%.9s, %.12s over a free network", basis,
                     loss_text(entry->loss.value).text);
        return row;
    }
    row.cells[3] = format_rate(entry->peak->value, entry->rate.unit);
    row.cells[4] = format_percent(entry->percent.median, 1);
    const enum peak_source source = entry->peak->source;
    const bool own_source =
        source != PEAK_MEASURED && (source != PEAK_MODELLED || entry->basis != BASIS_MODELLED);
    snprintf(row.cells[5].text, room, "%s%s%s%s%s%s", LIMIT_NAMES[entry->peak->limit],
             own_source ? " (" : "", own_source ? PEAK_SOURCE_NAMES[source] : "",
             own_source ? ")" : "", own_basis ? ", " : "", own_basis ? basis : "");
    return row;
}

struct texts table_notes(struct arena *arena, const struct entry *entry)
{
    struct texts notes = {0};
    if (!entry_is_ok(entry))
        texts_add(arena, &notes, "%s: %s", STATUS_NAMES[entry->status], entry->reason);
    FOR_EACH_POINTER (const char, text, entry->missed_floors)
        texts_add_once(arena, &notes, "missed its floor: %s", text);
    FOR_EACH (const struct warning, warning, entry->warnings)
        texts_add_once(arena, &notes, "warning: %s", warning->text);
    if (entry->unstable)
        APPEND(arena, &notes, "unstable: the launches differ by more than a quarter");
    if (*text_or_empty(entry->details.remark) != '\0')
        APPEND(arena, &notes, entry->details.remark);
    return notes;
}

int64_t footnote_number(struct arena *arena, struct footnotes *footnotes, const char *text)
{
    const int64_t number = index_add(arena, &footnotes->index, text);
    if (number == footnotes->texts.count)
        APPEND(arena, &footnotes->texts, arena_text(arena, text));
    return number;
}

/* widths[0] is the case's column. Numbers stand to the right, words to the left. */
static void print_row(FILE *out, const char *label, struct table_row row, const int *widths,
                      bool padded)
{
    fprintf(out, "%-*s", widths[0], label);
    for (int i = 0; i < TABLE_COLUMNS && (padded || row.cells[i].text[0] != '\0'); i++) {
        const int width = i < TABLE_COLUMNS - 1 ? widths[i + 1] : padded ? -widths[i + 1] : 0;
        fprintf(out, "  %*s", width, row.cells[i].text);
    }
}

static void widen(int *widths, const char *label, struct table_row row)
{
    for (int i = 0; i <= TABLE_COLUMNS; i++)
        widths[i] = (int)larger(widths[i], (int64_t)strlen(i == 0 ? label : row.cells[i - 1].text));
}

void table_print(FILE *out, struct entries entries)
{
    int widths[TABLE_COLUMNS + 1] = {0};
    widen(widths, "case", table_heading());
    FOR_EACH_POINTER (const struct entry, entry, entries)
        widen(widths, entry->spec.label, table_row(entry));
    print_row(out, "case", table_heading(), widths, false);
    fputc('\n', out);
    struct arena arena = {0};
    struct footnotes footnotes = {0};
    FOR_EACH_POINTER (const struct entry, entry, entries) {
        struct arena scratch = {0};
        const struct texts notes = table_notes(&scratch, entry);
        print_row(out, entry->spec.label, table_row(entry), widths,
                  notes.count > 0 && entry_is_ok(entry));
        FOR_EACH_POINTER (const char, note, notes)
            fprintf(out, " [%lld]", (long long)footnote_number(&arena, &footnotes, note) + 1);
        fputc('\n', out);
        arena_release(&scratch);
    }
    fprintf(out, "\n%s\n", table_legend());
    for (int64_t i = 0; i < footnotes.texts.count; i++)
        fprintf(out, "[%lld] %s\n", (long long)i + 1, footnotes.texts.items[i]);
    study_table_print(out, entries);
    const char *const hosts = faults_host_list(&arena, entries);
    if (*hosts != '\0')
        fprintf(out, "\nTo keep jobs off the outliers: --exclude=%s\n", hosts);
    arena_release(&arena);
}

void table_print_time_split(FILE *out, struct entries entries)
{
    int width = 0;
    FOR_EACH_POINTER (const struct entry, entry, entries) {
        if (entry->time_split != NULL)
            width = (int)larger(width, (int64_t)strlen(entry->spec.label));
    }
    if (width == 0)
        return;
    fprintf(out, "%-*s  %9s", width, "case", "time");
    for (int i = 0; i < TIME_SPLIT_PARTS; i++)
        fprintf(out, "  %10s", TIME_SPLIT_NAMES[i]);
    bool with_transit = false;
    FOR_EACH_POINTER (const struct entry, entry, entries) {
        if (entry->time_split == NULL)
            continue;
        const double seconds = entry->seconds.median;
        fprintf(out, "\n%-*s  %9s", width, entry->spec.label, format_seconds(seconds).text);
        for (int i = 0; i < TIME_SPLIT_PARTS; i++)
            fprintf(out, "  %10s",
                    format_percent(100 * entry->time_split->seconds[i] / seconds, 0).text);
        if (entry->basis != BASIS_MEASURED)
            fprintf(out, "  %s", BASIS_NAMES[entry->basis]);
        fputs(entry->unstable ? "  unstable" : "", out);
        with_transit |= entry_counts_transit_as_waiting(entry);
    }
    fprintf(out,
            "\n\nbound: the time at the peak. computing, exchanging: the time in each beyond the "
            "bound.\n"
            "waiting: for slower ranks%s.\n\n",
            with_transit ? " and, in a run of this age, for messages in transit" : "");
}

#include "harness/output/metrics.h"

#include "common/numbers.h"
#include "common/text.h"
#include "harness/output/table.h"
#include "harness/user/kept_files.h"

#include <math.h>
#include <string.h>

enum { CASE, NAME, MEDIAN, LOW, HIGH, UNIT, BETTER, COLUMNS };

bool entry_has_metrics(const struct entry *entry)
{
    return entry->metrics.count > 0;
}

struct texts metric_names(struct arena *arena, struct entries entries)
{
    struct texts names = {0};
    FOR_EACH_POINTER (const struct entry, entry, entries) {
        FOR_EACH (const struct entry_metric, metric, entry->metrics) {
            if (texts_find(names, metric->name) < 0)
                APPEND(arena, &names, metric->name);
        }
    }
    return names;
}

const struct entry_metric *metric_measured(const struct entry *entry, const char *name)
{
    const struct entry_metric *const metric = entry_metric_named(entry->metrics, name);
    if (metric == NULL)
        return entry_metric_named(entry->efficiencies, name);
    return metric->reason == NULL ? metric : NULL;
}

bool metric_is_efficiency(const char *name)
{
    bool found = false;
    for (int i = 0; i < EFFICIENCY_COUNT; i++)
        found |= strcmp(name, EFFICIENCY_WORDS[i]) == 0;
    return found;
}

struct short_text metric_number(double value)
{
    struct short_text out = {"-"};
    if (isfinite(value))
        snprintf(out.text, sizeof out.text,
                 value == round(value) && fabs(value) < 1e12 ? "%.0f" : "%.6g", value);
    return out;
}

struct texts metric_headings(struct arena *arena)
{
    struct texts headings = {0};
    texts_extend(arena, &headings, TEXTS("metric", "median", "low", "high", "unit", "better"));
    return headings;
}

struct texts metric_cells(struct arena *arena, const struct entry_metric *metric)
{
    const bool has_spread = metric->launch_values.count > 1;
    struct texts cells = {0};
    APPEND(arena, &cells, metric->name);
    texts_add(arena, &cells, "%s", metric_number(metric->spread.median).text);
    texts_add(arena, &cells, "%s", metric_number(has_spread ? metric->spread.low : NAN).text);
    texts_add(arena, &cells, "%s", metric_number(has_spread ? metric->spread.high : NAN).text);
    APPEND(arena, &cells, text_or_empty(metric->unit));
    APPEND(arena, &cells, metric->better != BETTER_NEITHER ? DIRECTION_NAMES[metric->better] : "");
    return cells;
}

const char *metric_legend(void)
{
    return "metric: a figure that the program printed. low, high: the range of its launches; from "
           "six\n        launches up, a 95% interval.";
}

/* The cells, and then the mark of any footnote. */
struct metric_rows LIST(struct texts);

static void add_row(struct arena *arena, struct metric_rows *rows, const char *label,
                    struct texts cells, const char *mark)
{
    struct texts row = {0};
    APPEND(arena, &row, label);
    texts_extend(arena, &row, cells);
    APPEND(arena, &row, mark);
    APPEND(arena, rows, row);
}

static void print_rows(FILE *out, struct metric_rows rows)
{
    int widths[COLUMNS] = {0};
    FOR_EACH (const struct texts, row, rows) {
        for (int i = 0; i < COLUMNS; i++)
            widths[i] = (int)larger(widths[i], (int64_t)strlen(row->items[i]));
    }
    FOR_EACH (const struct texts, row, rows) {
        int last = COLUMNS;
        while (*row->items[last] == '\0' && last > HIGH)
            last--;
        for (int i = 0; i <= last; i++)
            fprintf(out, "%s%*s", i > 0 ? "  " : "",
                    i >= MEDIAN && i <= HIGH ? widths[i]
                    : i < last               ? -widths[i]
                                             : 0,
                    row->items[i]);
        fputc('\n', out);
    }
}

void metrics_print(FILE *out, struct entries entries)
{
    struct arena arena = {0};
    struct metric_rows rows = {0};
    struct footnotes notes = {0};
    bool has_kept = false;
    add_row(&arena, &rows, "case", metric_headings(&arena), "");
    FOR_EACH_POINTER (const struct entry, entry, entries) {
        has_kept |= entry->kept.count > 0;
        FOR_EACH (const struct entry_metric, metric, entry->metrics) {
            const char *const mark =
                metric->reason == NULL
                    ? ""
                    : arena_format(&arena, "(%lld)",
                                   (long long)footnote_number(&arena, &notes, metric->reason) + 1);
            add_row(&arena, &rows, metric == entry->metrics.items ? entry->spec.label : "",
                    metric_cells(&arena, metric), mark);
        }
    }
    if (rows.count > 1) {
        print_rows(out, rows);
        fprintf(out, "\n%s\n", metric_legend());
        for (int64_t i = 0; i < notes.texts.count; i++)
            fprintf(out, "(%lld) missing: %s\n", (long long)i + 1, notes.texts.items[i]);
        fputc('\n', out);
    }
    if (has_kept)
        fputs("Each launch's files are under " KEPT_FOLDER "/ in the run's folder.\n\n", out);
    arena_release(&arena);
}

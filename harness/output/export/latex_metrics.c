/* The LaTeX tables of programs' metrics: a row for each case, and a column for each metric. */
#include "harness/output/export/export.h"

#include "common/numbers.h"
#include "common/text.h"
#include "harness/output/entries.h"
#include "harness/output/metrics.h"
#include "harness/output/wording.h"

#include <math.h>
#include <string.h>

#define METRICS_IN_TABLE 5 /* so that it fits a page */

/* Four digits, or all those before the point. */
static const char *cell_of(struct arena *arena, const struct entry_metric *metric)
{
    if (metric == NULL || metric->reason != NULL)
        return "--";
    const double value = metric->spread.median;
    const bool is_whole = fabs(value) < 1e9 && (fabs(value) >= 999.95 || value == round(value));
    return arena_format(arena, is_whole ? "%.0f" : "%#.4g", value);
}

/* The widest interval of the table, as a share of its median. */
static double widest_spread(struct entries entries, struct texts names)
{
    double widest = NAN;
    FOR_EACH_POINTER (const struct entry, entry, entries) {
        FOR_EACH_POINTER (const char, name, names) {
            const struct entry_metric *const it = metric_measured(entry, name);
            if (it != NULL && it->launch_values.count > 1)
                widest =
                    fmax(widest, it->spread.high > it->spread.low
                                     ? (it->spread.high - it->spread.low) / fabs(it->spread.median)
                                     : 0);
        }
    }
    return widest;
}

static struct latex_row row_of(const struct export *export, const struct entry *entry,
                               struct texts names)
{
    struct arena *const arena = export->arena;
    struct latex_row row = {.name = latex_row_name(export, entry)};
    for (int64_t i = 0; i < names.count; i++) {
        const struct entry_metric *const metric =
            entry_metric_named(entry->metrics, names.items[i]);
        row.cells[i] = cell_of(arena, metric);
        if (metric != NULL && metric->reason != NULL)
            texts_add(arena, &row.notes, "%s could not be read in every launch", metric->name);
    }
    const double spread = widest_spread((struct entries){.items = &entry, .count = 1}, names);
    row.cells[names.count] =
        isfinite(spread) ? arena_text(arena, format_bare_percent(100 * spread, 1).text) : "--";
    return row;
}

static void print_table(const struct export *export, const char *subject, struct entries entries,
                        struct texts names, int number)
{
    struct arena *const arena = export->arena;
    struct latex_grid grid = {
        .label = arena_format(arena, "metrics-%d", number),
        .caption = arena_format(arena,
                                "%s: figures that the program prints, as medians of its launches. "
                                "The spread is that of the least steady figure in the row.",
                                subject),
        .column_count = (int)names.count + 1};
    FOR_EACH_POINTER (const struct entry, entry, entries) {
        APPEND(arena, &grid.rows, row_of(export, entry, names));
        FOR_EACH (const struct entry_metric, metric, entry->metrics) {
            const int64_t column = texts_find(names, metric->name);
            if (column >= 0)
                grid.columns[column] =
                    (struct latex_column){metric->name, text_or_empty(metric->unit)};
        }
    }
    grid.columns[names.count] = (struct latex_column){"spread", "%"};
    latex_print_grid(&grid);
}

void latex_print_metrics(const struct export *export)
{
    struct arena *const arena = export->arena;
    int number = 0;
    for (int run = 0; run < export->run_count; run++) {
        struct entry_groups programs = {0};
        FOR_EACH_POINTER (const struct entry, entry, export->summary[run].entries) {
            if (entry_has_metrics(entry))
                entry_groups_add(arena, &programs, case_title(&entry->spec), entry);
        }
        FOR_EACH (const struct entry_group, program, programs) {
            const struct texts names = metric_names(arena, program->entries);
            const char *const name = program->name;
            const char *const subject =
                export->run_count > 1
                    ? arena_format(arena, "%s in %s", name, export->labels.items[run])
                    : name;
            for (int64_t next = 0; next < names.count; next += METRICS_IN_TABLE)
                print_table(export, subject, program->entries,
                            (struct texts){.items = names.items + next,
                                           .count = smaller(METRICS_IN_TABLE, names.count - next)},
                            ++number);
        }
    }
}

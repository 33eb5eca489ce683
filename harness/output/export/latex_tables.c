/* The tables of the LaTeX export. */
#include "harness/output/export/export.h"

#include "harness/analysis/time_test.h"
#include "harness/output/entries.h"
#include "harness/output/table.h"
#include "harness/output/wording.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

#define LONGEST_RUN_HEADING 12

/* A case's entry in every run; NULL in a run that does not have it. */
struct joined_case {
    const struct entry *of_run[MAX_EXPORTED_RUNS];
};

/* The runs' cases by id. */
struct joined_cases {
    struct text_index ids;
    struct LIST(struct joined_case) cases;
    struct entries first; /* of each case, from the first run that has it */
};

/* The cases of one benchmark and unit. */
struct table {
    struct arena *arena;
    const struct export *export;
    const struct joined_cases *joined;
    struct entries entries;
    const char *benchmark, *unit, *label;
};

static const struct entry *in_run(const struct table *table, const struct entry *entry, int run)
{
    return table->joined->cases.items[index_find(&table->joined->ids, entry->spec.id)].of_run[run];
}

static double seconds_of(const struct entry *entry)
{
    return entry != NULL ? entry->seconds.median : 0;
}

static double rate_of(const struct entry *entry)
{
    return entry != NULL ? entry->rate.value : 0;
}

/* One unit serves the column, so it is chosen for the middle of its range. */
static double scale_of(const struct table *table, double (*value_of)(const struct entry *),
                       const char *unit, struct short_text *name)
{
    double min = INFINITY;
    double max = 0;
    FOR_EACH_POINTER (const struct entry, entry, table->entries) {
        for (int run = 0; run < table->export->run_count; run++) {
            const double value = value_of(in_run(table, entry, run));
            min = value > 0 ? fmin(min, value) : min;
            max = fmax(max, value);
        }
    }
    return typeset_scale(max > 0 ? 4 * sqrt(min * max) : 2, unit, name);
}

const char *latex_number(struct arena *arena, double value)
{
    if (!(value > 0) || !isfinite(value))
        return LATEX_NO_FIGURE;
    const int decimals = 2 - (int)floor(log10(1.0005 * value));
    const double step = pow(10, -decimals);
    return arena_format(arena, "%.*f", decimals > 0 ? decimals : 0, step * round(value / step));
}

const char *latex_row_name(const struct export *export, const struct entry *entry)
{
    const char *const settings = wording_of_case(export->arena, export->catalog, entry);
    return arena_format(export->arena, entry->basis == BASIS_MEASURED ? "%s" : "%s (%s)",
                        *settings != '\0' ? settings : case_title(&entry->spec),
                        BASIS_NAMES[entry->basis]);
}

static struct latex_row row_of_figures(const struct table *table, const struct entry *entry,
                                       double time_scale, double rate_scale)
{
    struct arena *const arena = table->arena;
    const struct spread seconds = entry->seconds;
    struct latex_row row = {
        .name = latex_row_name(table->export, entry),
        .cells = {latex_number(arena, seconds.median / time_scale), LATEX_NO_FIGURE,
                  latex_number(arena, entry->rate.value / rate_scale), LATEX_NO_FIGURE,
                  LATEX_NO_FIGURE, entry_is_ok(entry) ? "" : STATUS_NAMES[entry->status]},
        .notes = table_notes(arena, entry)};
    if (entry_is_ok(entry) && entry->launches > 1)
        row.cells[1] = arena_format(
            arena, "%s%s", entry->unstable ? "! " : "",
            format_bare_percent(100 * (seconds.high - seconds.low) / seconds.median, 0).text);
    if (entry->peak == NULL)
        return row;
    row.cells[3] = latex_number(arena, entry->peak->value / rate_scale);
    row.cells[4] = arena_text(arena, format_bare_percent(entry->percent.median, 1).text);
    row.cells[5] = LIMIT_NAMES[entry->peak->limit];
    if (entry->peak->source == PEAK_SELF)
        APPEND(arena, &row.notes, "self: the suite's own code sets the peak");
    if (entry->peak->source == PEAK_STATED)
        APPEND(arena, &row.notes, "the peak is stated, not measured");
    return row;
}

/* "M unknowns/s" would make its columns twice as wide, so it becomes "M/s". The caption has it
 * whole. */
static struct short_text shortened(struct short_text unit)
{
    if (strlen(unit.text) > strlen("Gflop/s")) {
        const bool has_prefix = unit.text[1] == ' ';
        snprintf(unit.text + has_prefix, sizeof unit.text - 1, has_prefix ? "/s" : "1/s");
    }
    return unit;
}

/* Without a peak, its three columns are empty, and a rate of runs only repeats the time. A failed
 * case's row has its status in a note. */
static void leave_out_what_is_empty(const struct table *table, struct latex_grid *grid,
                                    const char *rate_unit)
{
    if (entries_where(table->arena, table->entries, entry_has_peak).count > 0)
        return;
    const bool counts_runs = strcmp(table->unit, "runs/s") == 0;
    grid->column_count = counts_runs ? 2 : 3;
    grid->caption =
        counts_runs
            ? arena_format(table->arena, "%s: the time of one run.", table->benchmark)
            : arena_format(table->arena, "%s: the time of one operation, and its rate in %s.",
                           table->benchmark, rate_unit);
}

static void print_one_run(const struct table *table)
{
    struct short_text time_unit;
    struct short_text rate_unit;
    const double time_scale = scale_of(table, seconds_of, "s", &time_unit);
    const double rate_scale = scale_of(table, rate_of, table->unit, &rate_unit);
    const struct short_text short_unit = shortened(rate_unit);
    struct latex_grid grid = {
        .label = table->label,
        .caption = arena_format(
            table->arena, "%s: the time of one operation, and its rate in %s against the peak.",
            table->benchmark, rate_unit.text),
        .columns = {{"time", time_unit.text},
                    {"spread", "%"},
                    {"rate", short_unit.text},
                    {"peak", short_unit.text},
                    {"share", "%"},
                    {"limit", ""}},
        .column_count = 6};
    FOR_EACH_POINTER (const struct entry, entry, table->entries)
        APPEND(table->arena, &grid.rows, row_of_figures(table, entry, time_scale, rate_scale));
    leave_out_what_is_empty(table, &grid, rate_unit.text);
    latex_print_grid(&grid);
}

/* Sets a later run's time, its ratio to the first run's, and that ratio's interval. */
static void set_against_first(const struct table *table, struct latex_row *row, struct pair pair,
                              int run, double scale)
{
    struct arena *const arena = table->arena;
    const struct summary *const runs = table->export->summary;
    const char **const ratio = &row->cells[table->export->run_count + 2 * (run - 1)];
    ratio[0] = ratio[1] = LATEX_NO_FIGURE;
    if (!(seconds_of(pair.base) > 0 && seconds_of(pair.candidate) > 0))
        return;
    const struct case_test test =
        time_test_of(arena, pair, METRIC_SECONDS, design_of(&runs[0].run, &runs[run].run));
    row->cells[run] = latex_number(arena, test.candidate / scale);
    ratio[0] = latex_number(arena, exp(test.shift.estimate));
    if (isfinite(test.change.low) && isfinite(test.change.high))
        ratio[1] = arena_format(arena, "[%s, %s]", latex_number(arena, exp(test.shift.low)),
                                latex_number(arena, exp(test.shift.high)));
}

static struct latex_row row_of_times(const struct table *table, const struct entry *any,
                                     double scale, const struct latex_column *columns)
{
    struct latex_row row = {.name = latex_row_name(table->export, any)};
    for (int run = 0; run < table->export->run_count; run++) {
        const struct entry *const entry = in_run(table, any, run);
        row.cells[run] = latex_number(table->arena, seconds_of(entry) / scale);
        if (run > 0)
            set_against_first(table, &row, (struct pair){in_run(table, any, 0), entry}, run, scale);
        const struct texts notes =
            entry != NULL ? table_notes(table->arena, entry) : (struct texts){0};
        FOR_EACH_POINTER (const char, note, notes)
            texts_add_once(table->arena, &row.notes, "%s, %s", columns[run].heading, note);
    }
    return row;
}

/* A long label is replaced by a letter, which the caption explains. */
static void print_side_by_side(const struct table *table)
{
    static const char *const LETTERS[MAX_EXPORTED_RUNS] = {"A", "B", "C", "D"};
    const int count = table->export->run_count;
    struct short_text unit;
    const double scale = scale_of(table, seconds_of, "s", &unit);
    struct latex_grid grid = {
        .label = table->label,
        .caption = arena_format(table->arena,
                                "%s: the time of one operation in each run, and its ratio to that "
                                "in the first, with a 95%% interval. The first time is a median, "
                                "and each other is that times the estimated ratio.",
                                table->benchmark),
        .column_count = 3 * count - 2};
    for (int run = 0; run < count; run++) {
        const char *const label = table->export->labels.items[run];
        const char *const heading = strlen(label) <= LONGEST_RUN_HEADING ? label : LETTERS[run];
        if (heading != label)
            grid.caption = arena_format(table->arena, "%s %s is %s.", grid.caption, heading, label);
        grid.columns[run] = (struct latex_column){heading, unit.text};
        if (run == 0)
            continue;
        struct latex_column *const ratio = &grid.columns[count + 2 * (run - 1)];
        ratio[0] = count > 2 ? (struct latex_column){heading, "ratio"}
                             : (struct latex_column){"ratio", ""};
        ratio[1] = (struct latex_column){"interval", ""};
    }
    FOR_EACH_POINTER (const struct entry, entry, table->entries)
        APPEND(table->arena, &grid.rows, row_of_times(table, entry, scale, grid.columns));
    latex_print_grid(&grid);
}

static struct joined_cases join_runs(const struct export *export)
{
    struct joined_cases joined = {0};
    for (int run = 0; run < export->run_count; run++) {
        FOR_EACH_POINTER (const struct entry, entry, export->summary[run].entries) {
            const int64_t place = index_add(export->arena, &joined.ids, entry->spec.id);
            if (place == joined.cases.count) {
                APPEND(export->arena, &joined.cases, (struct joined_case){0});
                APPEND(export->arena, &joined.first, entry);
            }
            joined.cases.items[place].of_run[run] = entry;
        }
    }
    return joined;
}

/* A case without figures has no unit, and joins its benchmark's first table. `measured` has the
 * entries with figures, by benchmark. */
static const char *unit_for(const struct entry_groups *measured, const struct entry *entry)
{
    const int64_t place = index_find(&measured->index, entry->spec.benchmark);
    return entry_is_ok(entry) ? entry->rate.unit
           : place >= 0       ? measured->items[place].entries.items[0]->rate.unit
                              : "B/s";
}

const char *latex_label(struct arena *arena, const char *name, int number)
{
    char *const label = arena_format(arena, number > 1 ? "%s-%d" : "%s", name, number);
    for (char *letter = label; *letter != '\0'; letter++)
        *letter = isalnum((unsigned char)*letter) ? *letter : '-';
    return label;
}

void latex_print_tables(const struct export *export)
{
    struct arena *const arena = export->arena;
    const struct joined_cases joined = join_runs(export);
    struct entry_groups measured = {0};
    FOR_EACH_POINTER (const struct entry, entry, export->summary->entries) {
        if (entry_is_ok(entry))
            entry_groups_add(arena, &measured, entry->spec.benchmark, entry);
    }
    struct entry_groups tables = {0};
    /* Rates on a described network are on another scale than measured ones. */
    FOR_EACH_POINTER (const struct entry, entry, joined.first)
        entry_groups_add(arena, &tables,
                         arena_format(arena, "%s %s %d", case_title(&entry->spec),
                                      export->run_count > 1 ? "" : unit_for(&measured, entry),
                                      entry->spec.params.network != NULL),
                         entry);
    FOR_EACH (const struct entry_group, group, tables) {
        const struct entry *const first = group->entries.items[0];
        int number = 1;
        for (const struct entry_group *earlier = tables.items; earlier < group; earlier++)
            number += strcmp(earlier->entries.items[0]->spec.benchmark, first->spec.benchmark) == 0;
        const struct table table = {.arena = arena,
                                    .export = export,
                                    .joined = &joined,
                                    .entries = group->entries,
                                    .benchmark = case_title(&first->spec),
                                    .unit = unit_for(&measured, first),
                                    .label = latex_label(arena, first->spec.benchmark, number)};
        if (export->run_count > 1)
            print_side_by_side(&table);
        else
            print_one_run(&table);
    }
}

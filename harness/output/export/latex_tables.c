#include "harness/output/export/latex_tables.h"

#include "common/memory.h"
#include "harness/output/entries.h"
#include "harness/output/export/latex_grid.h"
#include "harness/output/table.h"
#include "harness/output/wording.h"
#include "harness/records/stability.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define NO_VALUE "--"
#define LONGEST_RUN_HEADING 12

/* The cases of one benchmark and unit. Each is an array with its entry in every run, or null. */
struct table {
    const struct export *export;
    const json_t *cases;
    const char *benchmark, *unit, *label;
};

static const json_t *any_entry(const json_t *of_runs)
{
    size_t run = 0;
    while (json_is_null(json_array_get(of_runs, run)))
        run++;
    return json_array_get(of_runs, run);
}

/* One unit serves the column, so it is chosen for the middle of its range. */
static double scale_of(const struct table *table, const char *path, const char *unit,
                       struct short_text *name)
{
    double min = INFINITY;
    double max = 0;
    for (size_t i = 0; i < json_array_size(table->cases); i++) {
        for (int run = 0; run < table->export->run_count; run++) {
            const double value =
                entry_number(json_array_get(json_array_get(table->cases, i), (size_t)run), path);
            min = value > 0 ? fmin(min, value) : min;
            max = fmax(max, value);
        }
    }
    return typeset_scale(max > 0 ? 4 * sqrt(min * max) : 2, unit, name);
}

/* Three significant digits, without an exponent. */
static json_t *number_cell(double value)
{
    if (!(value > 0) || !isfinite(value))
        return json_string(NO_VALUE);
    const int decimals = 2 - (int)floor(log10(1.0005 * value));
    const double step = pow(10, -decimals);
    return json_sprintf("%.*f", decimals > 0 ? decimals : 0, step * round(value / step));
}

static json_t *row_named(const struct table *table, const json_t *entry, json_t *cells,
                         json_t *notes)
{
    char *const settings = wording_of_case(table->export->catalog, entry);
    json_t *const name =
        json_sprintf(entry_is(entry, "basis", "measured") ? "%s" : "%s (%s)",
                     *settings != '\0' ? settings : table->benchmark, entry_text(entry, "basis"));
    free(settings);
    return json_pack("{s:o, s:o, s:o}", "name", name, "cells", cells, "notes", notes);
}

static json_t *row_of_figures(const struct table *table, const json_t *entry, double time_scale,
                              double rate_scale)
{
    const double seconds = entry_number(entry, "seconds.median");
    const double spread =
        100 * (entry_number(entry, "seconds.high") - entry_number(entry, "seconds.low")) / seconds;
    json_t *const notes = table_notes(entry);
    if (entry_is(entry, "peak.source", "self"))
        texts_add_once(notes, "self: the suite's own code sets the peak");
    if (entry_is(entry, "peak.source", "stated"))
        texts_add_once(notes, "the peak is stated, not measured");
    const bool has_spread = entry_is_ok(entry) && entry_number(entry, "launches") > 1;
    json_t *const cells =
        json_pack("[o, o, o, o, o, s]", number_cell(seconds / time_scale),
                  has_spread ? json_sprintf("%s%.0f", entry_is_unstable(entry) ? "! " : "", spread)
                             : json_string(NO_VALUE),
                  number_cell(entry_number(entry, "rate.value") / rate_scale),
                  number_cell(entry_number(entry, "peak.value") / rate_scale),
                  entry_is_set(entry, "percent_of_peak")
                      ? json_sprintf("%.1f", entry_number(entry, "percent_of_peak"))
                      : json_string(NO_VALUE),
                  entry_text(entry, entry_is_ok(entry) ? "peak.limit" : "status"));
    return row_named(table, entry, cells, notes);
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

static void print_one_run(const struct table *table)
{
    struct short_text time_unit;
    struct short_text rate_unit;
    const double time_scale = scale_of(table, "seconds.median", "s", &time_unit);
    const double rate_scale = scale_of(table, "rate.value", table->unit, &rate_unit);
    json_t *const rows = json_array();
    for (size_t i = 0; i < json_array_size(table->cases); i++)
        json_array_append_new(rows,
                              row_of_figures(table, any_entry(json_array_get(table->cases, i)),
                                             time_scale, rate_scale));
    char *const caption =
        text_format("%s: the time of one operation, and its rate in %s against the peak.",
                    table->benchmark, rate_unit.text);
    rate_unit = shortened(rate_unit);
    latex_grid_print(&(struct latex_grid){.label = table->label,
                                          .caption = caption,
                                          .columns = {{"time", time_unit.text},
                                                      {"spread", "%"},
                                                      {"rate", rate_unit.text},
                                                      {"peak", rate_unit.text},
                                                      {"share", "%"},
                                                      {"limit", ""}},
                                          .column_count = 6,
                                          .rows = rows});
    free(caption);
    json_decref(rows);
}

static json_t *row_of_times(const struct table *table, const json_t *of_runs, double scale,
                            const char *const *headings)
{
    json_t *const cells = json_array();
    json_t *const ratios = json_array();
    json_t *const notes = json_array();
    size_t run = 0;
    const json_t *entry = NULL;
    json_array_foreach (of_runs, run, entry) {
        const double seconds = entry_number(entry, "seconds.median");
        json_array_append_new(cells, number_cell(seconds / scale));
        if (run > 0)
            json_array_append_new(
                ratios,
                number_cell(seconds / entry_number(json_array_get(of_runs, 0), "seconds.median")));
        json_t *const own = json_is_null(entry) ? NULL : table_notes(entry);
        for (size_t i = 0; i < json_array_size(own); i++)
            texts_add_once(notes, "%s, %s", headings[run],
                           json_string_value(json_array_get(own, i)));
        json_decref(own);
    }
    json_array_extend(cells, ratios);
    json_decref(ratios);
    return row_named(table, any_entry(of_runs), cells, notes);
}

/* A long label is replaced by a letter, which the caption explains. */
static void print_side_by_side(const struct table *table)
{
    static const char *const LETTERS[MAX_EXPORTED_RUNS] = {"A", "B", "C", "D"};
    const int count = table->export->run_count;
    struct short_text unit;
    const double scale = scale_of(table, "seconds.median", "s", &unit);
    struct latex_grid grid = {.label = table->label, .column_count = 2 * count - 1};
    const char *headings[MAX_EXPORTED_RUNS] = {NULL};
    json_t *const sentences = json_array();
    texts_add_once(sentences,
                   "%s: the time of one operation in each run, and its ratio to that in the first.",
                   table->benchmark);
    for (int run = 0; run < count; run++) {
        const char *const label =
            json_string_value(json_array_get(table->export->labels, (size_t)run));
        headings[run] = strlen(label) <= LONGEST_RUN_HEADING ? label : LETTERS[run];
        if (headings[run] != label)
            texts_add_once(sentences, "%s is %s.", headings[run], label);
        grid.columns[run] = (struct latex_column){headings[run], unit.text};
        if (run > 0)
            grid.columns[count + run - 1] = (struct latex_column){
                count > 2 ? headings[run] : "ratio", count > 2 ? "ratio" : ""};
    }
    json_t *const rows = json_array();
    for (size_t i = 0; i < json_array_size(table->cases); i++)
        json_array_append_new(
            rows, row_of_times(table, json_array_get(table->cases, i), scale, headings));
    char *const caption = text_join(sentences, " ");
    grid.caption = caption;
    grid.rows = rows;
    latex_grid_print(&grid);
    free(caption);
    json_decref(rows);
    json_decref(sentences);
}

/* An object from each id to the case's entry in every run. */
static json_t *join_runs(const struct export *export)
{
    json_t *const cases = json_object();
    for (int run = 0; run < export->run_count; run++) {
        size_t index = 0;
        json_t *entry = NULL;
        json_array_foreach (export->summary[run].cases, index, entry) {
            const char *const id = entry_text(entry, "id");
            while (json_array_size(json_object_get(cases, id)) < (size_t) export->run_count)
                group_add(cases, id, json_null());
            json_array_set(json_object_get(cases, id), (size_t)run, entry);
        }
    }
    return cases;
}

/* A case without figures has no unit, and joins its benchmark's first table. */
static const char *unit_for(const struct export *export, const json_t *entry)
{
    const json_t *const entries = export->summary->cases;
    for (size_t i = 0; !entry_is_ok(entry) && i < json_array_size(entries); i++) {
        if (entry_is_ok(json_array_get(entries, i)) &&
            entry_is(json_array_get(entries, i), "benchmark", entry_text(entry, "benchmark")))
            entry = json_array_get(entries, i);
    }
    return entry_is_ok(entry) ? entry_text(entry, "rate.unit") : "B/s";
}

/* The benchmark's name, with a number from its second table on. `counts` keeps those numbers. */
static char *label_for(const char *benchmark, json_t *counts)
{
    const int number = (int)json_integer_value(json_object_get(counts, benchmark)) + 1;
    entry_set_integer(counts, benchmark, number);
    char *const label = text_format(number > 1 ? "%s-%d" : "%s", benchmark, number);
    for (char *letter = label; *letter != '\0'; letter++)
        *letter = isalnum((unsigned char)*letter) ? *letter : '-';
    return label;
}

void latex_print_tables(const struct export *export)
{
    json_t *const cases = join_runs(export);
    json_t *const groups = json_object();
    const char *key = NULL;
    const json_t *value = NULL;
    json_object_foreach (cases, key, value) {
        const json_t *const entry = any_entry(value);
        /* Rates on a described network are on another scale than measured ones. */
        char *const name = text_format("%s %s %d", entry_text(entry, "benchmark"),
                                       export->run_count > 1 ? "" : unit_for(export, entry),
                                       entry_is_set(entry, "params.network"));
        group_add(groups, name, value);
        free(name);
    }
    json_t *const counts = json_object();
    json_object_foreach (groups, key, value) {
        const json_t *const first = any_entry(json_array_get(value, 0));
        char *const label = label_for(entry_text(first, "benchmark"), counts);
        const struct table table = {.export = export,
                                    .cases = value,
                                    .benchmark = entry_text(first, "benchmark"),
                                    .unit = unit_for(export, first),
                                    .label = label};
        if (export->run_count > 1)
            print_side_by_side(&table);
        else
            print_one_run(&table);
        free(label);
    }
    json_decref(counts);
    json_decref(groups);
    json_decref(cases);
}

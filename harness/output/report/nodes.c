/* The report's table of nodes, with a column for each case that gives every node a rate. */
#include "harness/output/report/sections.h"

#include "common/memory.h"
#include "common/quantity.h"
#include "harness/analysis/node_differences.h"
#include "harness/analysis/statistics.h"
#include "harness/output/entries.h"
#include "harness/output/report/html.h"

#include <stdlib.h>

enum { MAX_COLUMNS = 16, MAX_NOTES = 4 };

/* Takes over the name, and the object from each host to its rate. */
static void add_column(json_t *columns, char *name, const json_t *entry, json_t *rates)
{
    json_t *const values = json_array();
    const char *host = NULL;
    json_t *rate = NULL;
    json_object_foreach (rates, host, rate)
        json_array_append(values, rate);
    if (json_array_size(values) > 1 && json_array_size(columns) < MAX_COLUMNS)
        json_array_append_new(columns, json_pack("{s:o, s:s, s:O, s:f}", "name", text_json(name),
                                                 "unit", entry_text(entry, "rate.unit"), "rates",
                                                 rates, "median", spread_of_array(values).median));
    json_decref(values);
    json_decref(rates);
    free(name);
}

static json_t *slowest_parts(json_t *parts)
{
    json_t *const slowest = json_object();
    const char *host = NULL;
    const json_t *rates = NULL;
    json_object_foreach (parts, host, rates) {
        for (size_t i = 0; i < json_array_size(rates); i++) {
            if (i == 0 || json_number_value(json_array_get(rates, i)) <
                              json_number_value(json_object_get(slowest, host)))
                json_object_set(slowest, host, json_array_get(rates, i));
        }
    }
    return slowest;
}

static void add_columns(json_t *columns, const json_t *entry)
{
    if (entry_is_set(entry, "details.parts"))
        add_column(columns,
                   text_format("%s: slowest %s", entry_text(entry, "label"),
                               entry_text(entry, "details.part_name")),
                   entry, slowest_parts(entry_get(entry, "details.parts")));
    else if (entry_is_set(entry, "details.nodes"))
        add_column(columns, text_format("%s", entry_text(entry, "label")), entry,
                   json_incref(entry_get(entry, "details.nodes")));
    size_t index = 0;
    const json_t *card = NULL;
    json_array_foreach (entry_get(entry, "details.cards"), index, card)
        add_column(columns, text_format("card %s", entry_text(card, "name")), entry,
                   json_incref(entry_get(card, "nodes")));
}

/* Files each item under each of its hosts. */
static void group_by_host(json_t *groups, const json_t *items)
{
    size_t index = 0;
    const json_t *item = NULL;
    json_array_foreach (items, index, item) {
        for (size_t i = 0; json_is_string(json_array_get(entry_get(item, "hosts"), i)); i++)
            group_add(groups, json_string_value(json_array_get(entry_get(item, "hosts"), i)), item);
    }
}

struct node_table {
    json_t *columns;
    json_t *faults, *differences; /* by host */
};

static void print_row(FILE *out, const struct node_table *table, const char *host)
{
    const json_t *const faults = json_object_get(table->faults, host);
    const json_t *const differences = json_object_get(table->differences, host);
    fputs(faults != NULL ? "\n<tr class=\"fault\"><td>" : "\n<tr><td>", out);
    text_print_for_markup(out, host);
    for (size_t i = 0; i < json_array_size(faults) && i < MAX_NOTES; i++)
        html_print_element(out, "small", entry_text(json_array_get(faults, i), "text"));
    for (size_t i = 0; i < json_array_size(differences); i++) {
        const json_t *const it = json_array_get(differences, i);
        char *const text = text_format("%s: %s, where most have %s", entry_text(it, "name"),
                                       entry_text(it, "value"), entry_text(it, "usual"));
        html_print_element(out, "small", text);
        free(text);
    }
    fprintf(out, "<td>%s", faults != NULL ? "at fault" : differences != NULL ? "differs" : "ok");
    size_t index = 0;
    const json_t *column = NULL;
    json_array_foreach (table->columns, index, column) {
        const json_t *const value = json_object_get(entry_get(column, "rates"), host);
        const double rate = json_number_value(value);
        if (value == NULL || !(entry_number(column, "median") > 0)) {
            fputs("<td>", out);
            continue;
        }
        fprintf(out, "<td data-value=\"%.6g\">", rate);
        text_print_for_markup(out, format_rate(rate, entry_text(column, "unit")).text);
        fprintf(out, " <i>%.0f%%</i>", 100 * rate / entry_number(column, "median"));
    }
}

/* The hosts at fault come first. */
static void print_table(FILE *out, const struct node_table *table)
{
    json_t *const hosts = json_copy(table->faults);
    json_object_update_missing(hosts, table->differences);
    fputs("<h2>Nodes</h2>\n<p>Each rate is followed by its percent of the median "
          "node's.</p>\n<div><table class=\"sortable nodes\">\n<thead><tr>",
          out);
    html_print_sort_heading(out, "node");
    html_print_sort_heading(out, "state");
    for (size_t i = 0; i < json_array_size(table->columns); i++) {
        html_print_sort_heading(out, entry_text(json_array_get(table->columns, i), "name"));
        json_object_update_missing(hosts, entry_get(json_array_get(table->columns, i), "rates"));
    }
    fputs("<tbody>", out);
    const char *host = NULL;
    const json_t *unused = NULL;
    json_object_foreach (hosts, host, unused)
        print_row(out, table, host);
    fputs("\n</table></div>\n", out);
    json_decref(hosts);
}

void report_print_nodes(FILE *out, const json_t *run)
{
    const struct node_table table = {
        .columns = json_array(), .faults = json_object(), .differences = json_object()};
    size_t index = 0;
    const json_t *entry = NULL;
    json_array_foreach (entry_get(run, "cases"), index, entry) {
        add_columns(table.columns, entry);
        group_by_host(table.faults, entry_get(entry, "faults"));
    }
    json_t *const differences = node_differences_of(run);
    group_by_host(table.differences, differences);
    if (json_array_size(table.columns) + json_object_size(table.faults) +
            json_array_size(differences) >
        0)
        print_table(out, &table);
    json_decref(differences);
    json_decref(table.columns);
    json_decref(table.faults);
    json_decref(table.differences);
}

/* The report's table of nodes, with a column for each case that gives every node a rate. */
#include "harness/output/report/report.h"

#include "common/quantity.h"
#include "harness/analysis/node_differences.h"

#include <math.h>

enum { MAX_COLUMNS = 16, MAX_NOTES = 4 };

struct node_column {
    const char *name, *unit;
    double median;
};

struct node_row {
    const char *host;
    bool is_at_fault;
    struct texts notes;
    const double *rates[MAX_COLUMNS]; /* NULL where the host has no rate */
};

struct node_table {
    struct arena *arena;
    struct LIST(struct node_column) columns;
    struct LIST(struct node_row) rows;
    struct text_index hosts;
};

/* A new host's row goes last. */
static struct node_row *row_of(struct node_table *table, const char *host)
{
    const int64_t place = index_add(table->arena, &table->hosts, host);
    if (place == table->rows.count)
        APPEND(table->arena, &table->rows, (struct node_row){.host = host});
    return &table->rows.items[place];
}

static void add_column(struct node_table *table, const char *name, const char *unit,
                       struct named_numbers rates)
{
    if (rates.count < 2 || table->columns.count == MAX_COLUMNS)
        return;
    struct numbers values = {0};
    FOR_EACH (const struct named_number, rate, rates)
        APPEND(table->arena, &values, isnan(rate->number) ? 0 : rate->number);
    const double median = spread_of_list(values).median;
    for (int64_t i = 0; i < rates.count; i++) {
        struct node_row *const row = row_of(table, rates.items[i].name);
        row->rates[table->columns.count] = median > 0 ? &values.items[i] : NULL;
    }
    APPEND(table->arena, &table->columns, (struct node_column){name, unit, median});
}

static struct named_numbers slowest_parts(struct arena *arena, struct parts_of_hosts parts)
{
    struct named_numbers slowest = {0};
    FOR_EACH (const struct host_parts, host, parts) {
        double min = INFINITY;
        FOR_EACH (const double, rate, host->rates)
            min = fmin(min, *rate);
        if (host->rates.count > 0)
            APPEND(arena, &slowest, (struct named_number){host->host, min});
    }
    return slowest;
}

static void add_columns(struct node_table *table, const struct entry *entry)
{
    const struct details *const details = &entry->details;
    if (details->parts.count > 0)
        add_column(table,
                   arena_format(table->arena, "%s: slowest %s", entry->spec.label,
                                text_or_empty(details->part_name)),
                   entry->rate.unit, slowest_parts(table->arena, details->parts));
    else
        add_column(table, entry->spec.label, entry->rate.unit, details->nodes);
    FOR_EACH (const struct card_rates, card, details->cards)
        add_column(table, arena_format(table->arena, "card %s", text_or_empty(card->name)),
                   entry->rate.unit, card->nodes);
}

static void add_fault(struct node_table *table, const struct fault *fault)
{
    FOR_EACH_POINTER (const char, host, fault->hosts) {
        struct node_row *const row = row_of(table, host);
        row->is_at_fault = true;
        if (row->notes.count < MAX_NOTES)
            APPEND(table->arena, &row->notes, fault->text);
    }
}

static void print_row(struct html html, const struct node_table *table, const struct node_row *row)
{
    html_print_after(html, row->is_at_fault ? "\n<tr class=\"fault\"><td>" : "\n<tr><td>",
                     row->host);
    FOR_EACH_POINTER (const char, note, row->notes)
        html_print_element(html, "small", note);
    fputs(row->is_at_fault       ? "<td>at fault"
          : row->notes.count > 0 ? "<td>differs"
                                 : "<td>ok",
          html.out);
    for (int64_t i = 0; i < table->columns.count; i++) {
        if (row->rates[i] == NULL) {
            fputs("<td>", html.out);
            continue;
        }
        const double rate = *row->rates[i];
        fprintf(html.out, "<td data-value=\"%.6g\">", rate);
        text_print_for_markup(html.out, format_rate(rate, table->columns.items[i].unit).text);
        fprintf(html.out, " <i>%s</i>",
                format_percent(100 * rate / table->columns.items[i].median, 0).text);
    }
}

/* The hosts at fault come first, and then those that differ. */
void report_print_nodes(struct html html, const struct summary *summary)
{
    struct node_table table = {.arena = html.arena};
    FOR_EACH_POINTER (const struct entry, entry, summary->entries) {
        FOR_EACH (const struct fault, fault, entry->faults)
            add_fault(&table, fault);
    }
    const struct node_differences differences =
        node_differences_of(html.arena, summary->run.node_kinds);
    FOR_EACH (const struct node_difference, it, differences) {
        FOR_EACH_POINTER (const char, host, it->hosts)
            texts_add(html.arena, &row_of(&table, host)->notes, "%s: %s, where most have %s",
                      it->name, it->value, it->usual);
    }
    FOR_EACH_POINTER (const struct entry, entry, summary->entries)
        add_columns(&table, entry);
    if (table.rows.count == 0)
        return;
    struct texts headings = TEXTS("node", "state");
    FOR_EACH (const struct node_column, column, table.columns)
        APPEND(html.arena, &headings, column->name);
    fputs("<h2>Nodes</h2>\n<p>Each rate is followed by its percent of the median node's.</p>\n",
          html.out);
    html_begin_table(html, " nodes", headings);
    FOR_EACH (const struct node_row, row, table.rows)
        print_row(html, &table, row);
    html_end_table(html);
}

/* report.html, which needs no other file. */
#ifndef HARNESS_OUTPUT_REPORT_REPORT_H
#define HARNESS_OUTPUT_REPORT_REPORT_H

#include "harness/output/entries.h"
#include "harness/output/figures/figure.h"
#include "harness/output/text_table.h"

/* The report embeds the figures in plot->drawn. */
bool report_write(const struct plot_context *plot, const char *folder, struct error *error);

/* The rest is for the files of this folder. */

struct html {
    FILE *out;
    struct arena *arena; /* for what one section works out */
};

/* The sections. Those of nodes, floors, forecasts, studies, profiles, metrics and declared work may
 * be empty.
 */
void report_print_front_page(struct html html, const struct catalog *catalog,
                             const struct summary *summary);
void report_print_nodes(struct html html, const struct summary *summary);
void report_print_floors(struct html html, struct entries entries);
void report_print_findings(struct html html, struct entries entries);
void report_print_forecasts(struct html html, struct entries entries);
void report_print_results(struct html html, struct entries entries);
void report_print_profiles(struct html html, struct entries entries);
void report_print_metrics(struct html html, struct entries entries);
void report_print_studies(struct html html, struct entries entries);
void report_print_declared_work(struct html html, struct entries entries);
void report_print_counters(struct html html, struct entries entries);
void report_print_machine(struct html html, const struct summary *summary);

/* Prints the markup unchanged, and then the text, escaped. */
void html_print_after(struct html html, const char *markup, const char *text);
/* Prints <tag>text</tag>, with the text escaped. */
void html_print_element(struct html html, const char *tag, const char *text);
/* A row of a table of facts, unless the text is empty or NULL. */
void html_print_fact(struct html html, const char *name, const char *text);
/* An entry's name within a sentence. */
void html_print_case(struct html html, const struct entry *entry);
/* Lists the names of at most `max` groups, each with its first case. Prints nothing for none. */
void html_print_groups(struct html html, const char *heading, struct entry_groups groups,
                       int64_t max);
/* A sortable table. `classes` is empty, or starts with a space. */
void html_begin_table(struct html html, const char *classes, struct texts headings);
void html_end_table(struct html html);
/* The same whole. Prints nothing without a row. */
void html_print_table(struct html html, struct text_table table);

#endif

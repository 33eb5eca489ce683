/* What the sections of the report share. */
#include "harness/output/report/report.h"

#include <math.h>

void html_print_after(struct html html, const char *markup, const char *text)
{
    fputs(markup, html.out);
    text_print_for_markup(html.out, text);
}

void html_print_element(struct html html, const char *tag, const char *text)
{
    fprintf(html.out, "<%s>", tag);
    text_print_for_markup(html.out, text);
    fprintf(html.out, "</%s>", tag);
}

void html_print_fact(struct html html, const char *name, const char *text)
{
    if (text == NULL || *text == '\0')
        return;
    html_print_after(html, "<tr><th>", name);
    html_print_after(html, "</th><td>", text);
    fputs("</td></tr>\n", html.out);
}

void html_print_case(struct html html, const struct entry *entry)
{
    html_print_element(html, "code", entry_title(html.arena, entry));
    fputs(entry->unstable ? " (unstable)" : "", html.out);
}

void html_print_groups(struct html html, const char *heading, struct entry_groups groups,
                       int64_t max)
{
    if (groups.count == 0)
        return;
    fprintf(html.out, "<h3>%s</h3>\n<ul>\n", heading);
    for (int64_t i = 0; i < groups.count && i < max; i++) {
        const struct entries entries = groups.items[i].entries;
        html_print_after(html, "<li>", groups.items[i].name);
        fputs(" (", html.out);
        html_print_case(html, entries.items[0]);
        fprintf(html.out, entries.count > 1 ? " and %lld more)</li>\n" : ")</li>\n",
                (long long)entries.count - 1);
    }
    if (groups.count > max)
        fprintf(html.out, "<li>%lld more are in the tables.</li>\n",
                (long long)(groups.count - max));
    fputs("</ul>\n", html.out);
}

void html_begin_table(struct html html, const char *classes, struct texts headings)
{
    fprintf(html.out, "<div><table class=\"sortable%s\">\n<thead><tr>", classes);
    FOR_EACH_POINTER (const char, heading, headings) {
        fputs("<th>", html.out);
        html_print_element(html, "button", heading);
    }
    fputs("<tbody>", html.out);
}

void html_end_table(struct html html)
{
    fputs("\n</table></div>\n", html.out);
}

void html_print_table(struct html html, struct text_table table)
{
    if (table.rows.count == 0)
        return;
    html_begin_table(html, "", table.headings);
    FOR_EACH (const struct text_cells, row, table.rows) {
        fputs("\n<tr>", html.out);
        FOR_EACH (const struct text_cell, cell, *row) {
            fprintf(html.out, isnan(cell->value) ? "<td>" : "<td data-value=\"%.6g\">",
                    cell->value);
            text_print_for_markup(html.out, cell->text);
        }
    }
    html_end_table(html);
}

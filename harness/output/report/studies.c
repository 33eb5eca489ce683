/* The report's tables of speed-up and efficiency. */
#include "harness/output/report/report.h"

#include "harness/output/study_table.h"

#define MAX_STUDIES 100 /* summary.csv has them all */

static void print_rows(struct html html, const struct shown_study *it)
{
    struct texts headings = TEXTS("case");
    for (int i = 0; i < STUDY_COLUMNS; i++)
        APPEND(html.arena, &headings, STUDY_HEADINGS.cells[i].text);
    html_begin_table(html, "", headings);
    FOR_EACH_POINTER (const struct entry, entry, it->entries) {
        html_print_after(html, "\n<tr><td>", entry_title(html.arena, entry));
        if (entry->basis != BASIS_MEASURED)
            html_print_element(html, "small", BASIS_NAMES[entry->basis]);
        if (entry->unstable)
            html_print_element(html, "small", "unstable");
        const struct study_row row = study_row(it->study, entry, &PLAIN_NOTATION);
        const struct ratio speedup = study_speedup(it->study, entry);
        const struct ratio efficiency = study_efficiency(it->study, entry);
        const double values[STUDY_COLUMNS] = {entry->seconds.median, speedup.value, speedup.low,
                                              efficiency.value, efficiency.low};
        for (int i = 0; i < STUDY_COLUMNS; i++)
            fprintf(html.out, "<td data-value=\"%.6g\">%s", values[i], row.cells[i].text);
    }
    html_end_table(html);
}

void report_print_studies(struct html html, struct entries entries)
{
    const struct shown_studies studies = studies_of(html.arena, entries);
    if (studies.count == 0)
        return;
    fputs("<h2 id=\"scaling\">Scaling</h2>\n", html.out);
    for (int64_t i = 0; i < studies.count && i < MAX_STUDIES; i++) {
        const struct study *const study = studies.items[i].study;
        html_print_element(html, "h3", study_heading(html.arena, study));
        html_print_element(html, "p", study_explanation(html.arena, study));
        if (study->kind != SCALING_UNSAID)
            print_rows(html, &studies.items[i]);
    }
    if (studies.count > MAX_STUDIES)
        html_print_element(html, "p", "summary.csv has the other studies.");
}

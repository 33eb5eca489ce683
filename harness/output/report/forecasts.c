/* Forecasts of users' code with their tolerances, and the loads of links. */
#include "harness/output/report/report.h"

#include "common/numbers.h"
#include "harness/output/forecast_text.h"

enum { MAX_CASES = 1000, MAX_TOLERANCES = 100, MAX_LISTED = 32 };

static void print_tolerances(struct html html, struct entries entries)
{
    const struct texts sentences =
        forecast_tolerance_sentences(html.arena, tolerances_of(html.arena, entries));
    if (sentences.count == 0)
        return;
    fputs("<h3>Tolerances</h3>\n<ul>\n", html.out);
    for (int64_t i = 0; i < smaller(sentences.count, MAX_TOLERANCES); i++)
        html_print_element(html, "li", sentences.items[i]);
    if (sentences.count > MAX_TOLERANCES)
        html_print_element(html, "li", "summary.json has the others.");
    fputs("</ul>\n", html.out);
}

void report_print_forecasts(struct html html, struct entries entries)
{
    const struct entries forecasts = entries_where(html.arena, entries, entry_is_forecast);
    const struct entry_groups links = busiest_links(html.arena, entries);
    if (forecasts.count > 0) {
        fputs("<h2 id=\"forecasts\">Forecasts</h2>\n", html.out);
        html_print_element(html, "p",
                           arena_format(html.arena, "%s The table has each case's %s.",
                                        FORECAST_LEGEND, forecast_heading(html.arena, forecasts)));
        html_print_table(
            html, forecast_table_of_cases(
                      html.arena, (struct entries){.items = forecasts.items,
                                                   .count = smaller(forecasts.count, MAX_CASES)}));
        print_tolerances(html, entries);
        html_print_groups(html, "What the forecasts leave out",
                          forecast_omissions(html.arena, forecasts), MAX_CASES);
    }
    html_print_groups(html, "The bytes on the links", links, MAX_LISTED);
}

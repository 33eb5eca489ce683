/* What is furthest from its peak, and what weakens a number. */
#include "harness/output/report/sections.h"

#include "common/memory.h"
#include "common/quantity.h"
#include "common/text.h"
#include "harness/output/entries.h"
#include "harness/output/report/html.h"
#include "harness/output/report/lists.h"
#include "harness/output/standings.h"
#include "harness/records/summary.h"

#include <stdlib.h>

#define MAX_LISTED 12

static int lowest_first(const void *left, const void *right)
{
    const double a = ((const struct standing *)left)->median_percent;
    const double b = ((const struct standing *)right)->median_percent;
    return (a > b) - (a < b);
}

static void print_extreme(FILE *out, const char *name, const json_t *entry)
{
    fprintf(out, " %s ", name);
    html_print_case(out, entry);
    fprintf(out, ", at %.1f%% of a peak set by ", entry_number(entry, "percent_of_peak"));
    html_print_element(out, "b", entry_text(entry, "peak.limit"));
    fputc('.', out);
}

static void print_standings(FILE *out, const json_t *entries)
{
    struct standing *const standings = standings_of(entries);
    size_t count = 0;
    while (standings[count].count > 0)
        count++;
    qsort(standings, count, sizeof *standings, lowest_first);
    fputs(count > 0 ? "<h3>Furthest from the peak first</h3>\n<ol>\n" : "", out);
    for (const struct standing *it = standings; it < standings + count; it++) {
        fputs("<li>", out);
        html_print_element(out, "b", entry_text(it->lowest, "benchmark"));
        fputs(", ", out);
        text_print_for_markup(out, entry_text(it->lowest, "basis"));
        if (it->count > 1)
            fprintf(out, ": %.0f%% of peak in the median of %zu cases.", it->median_percent,
                    it->count);
        print_extreme(out, it->count > 1 ? "Lowest:" : "in one case:", it->lowest);
        if (it->count > 1)
            print_extreme(out, "Highest:", it->highest);
        fputs("</li>\n", out);
    }
    fputs(count > 0 ? "</ol>\n" : "", out);
    free(standings);
}

static json_t *weaknesses(const json_t *entries)
{
    json_t *const groups = lists_group_by_texts(entries, "warnings", "ok");
    size_t index = 0;
    const json_t *entry = NULL;
    json_array_foreach (entries, index, entry) {
        if (entry_is_ok(entry) && entry_is(entry, "basis", "measured") &&
            entry_number(entry, "launches") < 6)
            group_add(
                groups,
                "with fewer than six launches, the whiskers show a range and not a 95% interval",
                entry);
        if (entry_is(entry_get(entry, "peak"), "source", "self"))
            group_add(groups,
                      "headroom's own code sets the peak, so a uniform slowdown would not show",
                      entry);
    }
    return groups;
}

void report_print_findings(FILE *out, const json_t *entries)
{
    fputs("<h2 id=\"findings\">Findings</h2>\n", out);
    print_standings(out, entries);
    lists_print_groups(out, "What weakens a number", weaknesses(entries), MAX_LISTED);
    lists_print_groups(out, "What was skipped", lists_group_by_texts(entries, "", "skipped"),
                       MAX_LISTED);
}

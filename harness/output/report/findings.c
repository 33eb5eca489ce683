/* What is furthest from its peak, and what weakens a number. */
#include "harness/output/report/report.h"

#include "common/quantity.h"
#include "harness/output/standings.h"

#include <stdlib.h>

#define MAX_LISTED 12

static int lowest_first(const void *left, const void *right)
{
    const double a = ((const struct standing *)left)->median_percent;
    const double b = ((const struct standing *)right)->median_percent;
    return (a > b) - (a < b);
}

static void print_extreme(struct html html, const char *name, const struct entry *entry)
{
    fprintf(html.out, " %s ", name);
    html_print_case(html, entry);
    fprintf(html.out, ", at %s of a peak set by <b>%s</b>.",
            format_percent(entry->percent.median, 1).text, LIMIT_NAMES[entry->peak->limit]);
}

static void print_standings(struct html html, struct standings standings)
{
    if (standings.count == 0)
        return;
    qsort(standings.items, (size_t)standings.count, sizeof *standings.items, lowest_first);
    fputs("<h3>Furthest from the peak first</h3>\n<ol>\n", html.out);
    FOR_EACH (const struct standing, it, standings) {
        html_print_after(html, "<li><b>", it->lowest->spec.benchmark);
        html_print_after(html, "</b>, ", BASIS_NAMES[it->lowest->basis]);
        if (it->count > 1) {
            fprintf(html.out, ": %s of peak in the median of %lld cases.",
                    format_percent(it->median_percent, 0).text, (long long)it->count);
            print_extreme(html, "Lowest:", it->lowest);
            print_extreme(html, "Highest:", it->highest);
        } else {
            print_extreme(html, "in one case:", it->lowest);
        }
        fputs("</li>\n", html.out);
    }
    fputs("</ol>\n", html.out);
}

void report_print_findings(struct html html, struct entries entries)
{
    struct entry_groups weaknesses = {0};
    struct entry_groups skipped = {0};
    FOR_EACH_POINTER (const struct entry, entry, entries) {
        FOR_EACH (const struct warning, warning, entry->warnings)
            entry_groups_add(html.arena, &weaknesses, warning->text, entry);
        if (entry->status == STATUS_SKIPPED)
            entry_groups_add(html.arena, &skipped, entry->reason, entry);
    }
    /* The weaknesses that most runs have come after the warnings. */
    FOR_EACH_POINTER (const struct entry, entry, entries) {
        if (entry_is_ok(entry) && entry->basis == BASIS_MEASURED && entry->launches < 6)
            entry_groups_add(
                html.arena, &weaknesses,
                "with fewer than six launches, the whiskers show a range and not a 95% interval",
                entry);
        if (entry->peak != NULL && entry->peak->source == PEAK_SELF)
            entry_groups_add(
                html.arena, &weaknesses,
                "headroom's own code sets the peak, so a uniform slowdown would not show", entry);
    }
    fputs("<h2 id=\"findings\">Findings</h2>\n", html.out);
    print_standings(html, standings_of(html.arena, entries));
    html_print_groups(html, "What weakens a number", weaknesses, MAX_LISTED);
    html_print_groups(html, "What was skipped", skipped, MAX_LISTED);
}

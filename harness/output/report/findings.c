/* What a reader should know first: what went wrong, what is furthest from its peak, and what
 * weakens a number. */
#include "harness/output/report/sections.h"

#include "common/memory.h"
#include "common/quantity.h"
#include "common/text.h"
#include "harness/analysis/statistics.h"
#include "harness/output/entries.h"
#include "harness/output/report/html.h"
#include "harness/records/faults.h"
#include "harness/records/summary.h"

#include <stdlib.h>

#define MAX_LISTED 12

static void print_case(FILE *out, const json_t *entry)
{
    char *const title = entry_title(entry);
    html_print_element(out, "code", title);
    free(title);
}

/* Each text once, with the cases that have it. Releases the groups. */
static void print_grouped(FILE *out, const char *heading, json_t *groups)
{
    size_t count = 0;
    const char *text = NULL;
    const json_t *entries = NULL;
    json_object_foreach (groups, text, entries) {
        if (count++ >= MAX_LISTED)
            continue;
        if (count == 1)
            fprintf(out, "<h3>%s</h3>\n<ul>\n", heading);
        fputs("<li>", out);
        text_print_for_markup(out, text);
        fputs(" (", out);
        print_case(out, json_array_get(entries, 0));
        fprintf(out, json_array_size(entries) > 1 ? " and %zu more)</li>\n" : ")</li>\n",
                json_array_size(entries) - 1);
    }
    if (count > MAX_LISTED)
        fprintf(out, "<li>%zu more are in the table.</li>\n", count - MAX_LISTED);
    fputs(count > 0 ? "</ul>\n" : "", out);
    json_decref(groups);
}

static json_t *by_texts(const json_t *entries, const char *list, const char *status)
{
    json_t *const groups = json_object();
    size_t index = 0;
    const json_t *entry = NULL;
    json_array_foreach (entries, index, entry) {
        const json_t *const texts = entry_get(entry, list);
        if (entry_is(entry, "status", status) && !entry_is_ok(entry))
            group_add(groups, entry_text(entry, "reason"), entry);
        for (size_t i = 0; i < json_array_size(texts); i++)
            group_add(groups, json_string_value(json_array_get(texts, i)), entry);
    }
    return groups;
}

struct standing {
    const json_t *lowest, *highest;
    double median;
    size_t count;
};

static struct standing standing_of(const json_t *entries)
{
    struct standing it = {json_array_get(entries, 0), json_array_get(entries, 0), 0,
                          json_array_size(entries)};
    json_t *const percents = json_array();
    size_t index = 0;
    const json_t *entry = NULL;
    json_array_foreach (entries, index, entry) {
        const double percent = entry_number(entry, "percent_of_peak");
        it.lowest = percent < entry_number(it.lowest, "percent_of_peak") ? entry : it.lowest;
        it.highest = percent > entry_number(it.highest, "percent_of_peak") ? entry : it.highest;
        json_array_append_new(percents, json_real(percent));
    }
    it.median = spread_of_array(percents).median;
    json_decref(percents);
    return it;
}

static int lowest_first(const void *left, const void *right)
{
    const double a = ((const struct standing *)left)->median;
    const double b = ((const struct standing *)right)->median;
    return (a > b) - (a < b);
}

static void print_extreme(FILE *out, const char *name, const json_t *entry)
{
    fprintf(out, " %s ", name);
    print_case(out, entry);
    fprintf(out, ", at %.1f%% of a peak set by ", entry_number(entry, "percent_of_peak"));
    html_print_element(out, "b", entry_text(entry, "peak.limit"));
    fputc('.', out);
}

static void print_standings(FILE *out, const json_t *entries)
{
    json_t *const groups = json_object();
    size_t index = 0;
    const json_t *entry = NULL;
    json_array_foreach (entries, index, entry) {
        char name[96];
        snprintf(name, sizeof name, "%s %s", entry_text(entry, "benchmark"),
                 entry_text(entry, "basis"));
        if (entry_is_ok(entry))
            group_add(groups, name, entry);
    }
    struct standing *const standings =
        allocate((int64_t)json_object_size(groups) + 1, sizeof *standings);
    size_t count = 0;
    const char *name = NULL;
    json_object_foreach (groups, name, entry)
        standings[count++] = standing_of(entry);
    qsort(standings, count, sizeof *standings, lowest_first);
    fputs(count > 0 ? "<h3>Furthest from the peak first</h3>\n<ol>\n" : "", out);
    for (const struct standing *it = standings; it < standings + count; it++) {
        fputs("<li>", out);
        html_print_element(out, "b", entry_text(it->lowest, "benchmark"));
        fputs(", ", out);
        text_print_for_markup(out, entry_text(it->lowest, "basis"));
        if (it->count > 1)
            fprintf(out, ": %.0f%% of peak in the median of %zu cases.", it->median, it->count);
        print_extreme(out, it->count > 1 ? "Lowest:" : "in one case:", it->lowest);
        if (it->count > 1)
            print_extreme(out, "Highest:", it->highest);
        fputs("</li>\n", out);
    }
    fputs(count > 0 ? "</ol>\n" : "", out);
    free(standings);
    json_decref(groups);
}

static json_t *weaknesses(const json_t *entries)
{
    json_t *const groups = by_texts(entries, "warnings", "ok");
    size_t index = 0;
    const json_t *entry = NULL;
    json_array_foreach (entries, index, entry) {
        if (entry_number(entry, "seconds.high") > 1.25 * entry_number(entry, "seconds.low"))
            group_add(groups, "the launches differ by more than 25%", entry);
        if (entry_is_ok(entry) && entry_is(entry, "basis", "measured") &&
            entry_number(entry, "launches") < 6)
            group_add(groups,
                      "with fewer than six launches, the whiskers are a range and no 95% interval",
                      entry);
        if (entry_is(entry_get(entry, "peak"), "source", "self"))
            group_add(groups,
                      "headroom's own code sets the peak, so a uniform slowdown would not show",
                      entry);
    }
    return groups;
}

void report_print_findings(FILE *out, const json_t *entries, const json_t *runs)
{
    size_t counts[2] = {0};
    for (size_t i = 0; i < json_array_size(entries); i++) {
        counts[0] += entry_is_ok(json_array_get(entries, i));
        counts[1] += entry_is(json_array_get(entries, i), "status", "failed");
    }
    bool complete = true;
    for (size_t i = 0; i < json_array_size(runs); i++)
        complete &= json_is_true(entry_get(json_array_get(runs, i), "completed"));
    fprintf(out,
            "<h2 id=\"findings\">Findings</h2>\n<p>%sCases: %zu with figures, %zu failed, %zu "
            "skipped.</p>\n",
            complete ? "" : "<strong>The run is incomplete.</strong> ", counts[0], counts[1],
            json_array_size(entries) - counts[0] - counts[1]);
    print_grouped(out, "What fails the run", by_texts(entries, "missed_floors", "failed"));
    char *const hosts = faults_host_list(entries);
    if (*hosts != '\0') {
        fputs("<p>To keep jobs off the outliers: <code>--exclude=", out);
        text_print_for_markup(out, hosts);
        fputs("</code></p>\n", out);
    }
    free(hosts);
    print_standings(out, entries);
    print_grouped(out, "What weakens a number", weaknesses(entries));
    print_grouped(out, "What was skipped", by_texts(entries, "", "skipped"));
}

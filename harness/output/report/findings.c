/* What a reader should know first: what went wrong, what is furthest from its peak, and what
 * weakens a number. */
#include "harness/output/report/sections.h"

#include "common/memory.h"
#include "common/quantity.h"
#include "common/text.h"
#include "harness/analysis/diagnosis.h"
#include "harness/output/entries.h"
#include "harness/output/report/html.h"
#include "harness/output/standings.h"
#include "harness/records/faults.h"
#include "harness/records/stability.h"
#include "harness/records/summary.h"

#include <stdlib.h>

#define MAX_LISTED 12

static void print_case(FILE *out, const json_t *entry)
{
    char *const title = entry_title(entry);
    html_print_element(out, "code", title);
    fputs(entry_is_unstable(entry) ? " (unstable)" : "", out);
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

static int lowest_first(const void *left, const void *right)
{
    const double a = ((const struct standing *)left)->median_percent;
    const double b = ((const struct standing *)right)->median_percent;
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
    json_t *const groups = by_texts(entries, "warnings", "ok");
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

static void print_finding(FILE *out, const json_t *finding, const json_t *entries)
{
    const size_t count = json_array_size(entry_get(finding, "cases"));
    fprintf(out, "<li class=\"%s\"><b>%s: %s.</b> ", entry_text(finding, "severity"),
            entry_text(finding, "severity"), entry_text(finding, "cause"));
    text_print_for_markup(out, entry_text(finding, "evidence"));
    fputs(" Seen in ", out);
    print_case(out, diagnosis_case(finding, 0, entries));
    fprintf(out, count > 1 ? " and %zu more.<br>" : ".<br>", count - 1);
    html_print_element(out, "em", entry_text(finding, "advice"));
    fputs("</li>\n", out);
}

/* Overlaid runs have the same ids, so each is diagnosed by itself. */
static void print_diagnosis(FILE *out, const json_t *entries)
{
    json_t *const runs = json_object();
    for (size_t i = 0; i < json_array_size(entries); i++)
        group_add(runs, entry_text(json_array_get(entries, i), "run"), json_array_get(entries, i));
    size_t count = 0;
    const char *name = NULL;
    const json_t *of_run = NULL;
    json_object_foreach (runs, name, of_run) {
        json_t *const diagnosis = diagnosis_of(of_run);
        for (size_t i = 0; i < json_array_size(diagnosis); i++) {
            fputs(count++ == 0 ? "<h3>Diagnosis</h3>\n<ul class=\"diagnosis\">\n" : "", out);
            print_finding(out, json_array_get(diagnosis, i), of_run);
        }
        json_decref(diagnosis);
    }
    fputs(count > 0 ? "</ul>\n" : "", out);
    json_decref(runs);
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
    print_diagnosis(out, entries);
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

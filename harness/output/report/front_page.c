/* The report's first page: whether a run passes, where and when it ran, and why it fails. Its lists
 * are short enough for one printed sheet. */
#include "harness/output/report/sections.h"

#include "common/memory.h"
#include "harness/analysis/diagnosis.h"
#include "harness/output/overall.h"
#include "harness/output/report/html.h"
#include "harness/output/report/lists.h"
#include "harness/records/faults.h"

#include <stdlib.h>

enum { MAX_FINDINGS = 5, MAX_FAILURES = 5, MAX_DIFFERENCES = 3 };

static void print_finding(FILE *out, const json_t *finding, const json_t *entries)
{
    const size_t count = json_array_size(entry_get(finding, "cases"));
    fprintf(out, "<li class=\"%s\"><b>%s: %s.</b> ", entry_text(finding, "severity"),
            entry_text(finding, "severity"), entry_text(finding, "cause"));
    text_print_for_markup(out, entry_text(finding, "evidence"));
    fputs(" Seen in ", out);
    html_print_case(out, diagnosis_case(finding, 0, entries));
    fprintf(out, count > 1 ? " and %zu more. " : ". ", count - 1);
    html_print_element(out, "em", entry_text(finding, "advice"));
    fputs("</li>\n", out);
}

static void print_findings(FILE *out, const char *heading, const json_t *entries, size_t first,
                           size_t end)
{
    json_t *const diagnosis = diagnosis_of(entries);
    if (first < json_array_size(diagnosis)) {
        fprintf(out, "<h3>%s</h3>\n<ul class=\"diagnosis\">\n", heading);
        for (size_t i = first; i < end && i < json_array_size(diagnosis); i++)
            print_finding(out, json_array_get(diagnosis, i), entries);
        fputs("</ul>\n", out);
    }
    json_decref(diagnosis);
}

static void print_exclusion(FILE *out, const json_t *entries)
{
    char *const hosts = faults_host_list(entries);
    if (*hosts != '\0') {
        fputs("<h3>To keep jobs off the outliers</h3>\n<pre class=\"exclude\">--exclude=", out);
        text_print_for_markup(out, hosts);
        fputs("</pre>\n", out);
    }
    free(hosts);
}

void report_print_front_page(FILE *out, const struct catalog *catalog, const json_t *run)
{
    const struct summary summary = {(json_t *)run, entry_get(run, "cases")};
    const bool passes = json_is_true(entry_get(run, "completed")) && summary_passes(&summary);
    fprintf(out, "<section>\n<h1><b class=\"%s\">%s</b> ", passes ? "pass" : "fail",
            passes ? "PASS" : "FAIL");
    text_print_for_markup(out,
                          entry_is_set(run, "run") ? entry_text(run, "run") : "headroom report");
    fputs("</h1>\n<table class=\"facts\">\n", out);
    html_print_fact(out, "verdict", overall_outcome(&summary));
    html_print_fact(out, "machine", overall_machine(run));
    html_print_fact(out, "started",
                    text_format(entry_is_set(run, "host") ? "%s, from %s" : "%s",
                                entry_text(run, "started"), entry_text(run, "host")));
    html_print_fact(out, "unequal", overall_node_differences(run, MAX_DIFFERENCES));
    html_print_fact(out, "peaks", overall_peaks(catalog, summary.cases));
    html_print_fact(out, "MPI", overall_mpi(summary.cases));
    fputs("</table>\n", out);
    print_findings(out, "Diagnosis", summary.cases, 0, MAX_FINDINGS);
    lists_print_groups(out, "What fails the run",
                       lists_group_by_texts(summary.cases, "missed_floors", "failed"),
                       MAX_FAILURES);
    print_exclusion(out, summary.cases);
    fputs("</section>\n", out);
    print_findings(out, "The rest of the diagnosis", summary.cases, MAX_FINDINGS, SIZE_MAX);
}

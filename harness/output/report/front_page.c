/* The report's first page: whether a run passes, where and when it ran, and why it fails. Its lists
 * are short enough for one printed sheet. */
#include "harness/output/report/report.h"

#include "common/numbers.h"
#include "harness/analysis/diagnosis.h"
#include "harness/analysis/verdict.h"
#include "harness/output/comparison_formats.h"
#include "harness/output/overall.h"
#include "harness/records/faults.h"

enum { MAX_FINDINGS = 5, MAX_FAILURES = 5, MAX_DIFFERENCES = 3, MAX_REASONS = 2 };

static void print_findings(struct html html, const char *heading, struct diagnosis diagnosis,
                           int64_t first, int64_t end)
{
    if (first >= end)
        return;
    fprintf(html.out, "<h3>%s</h3>\n<ul class=\"diagnosis\">\n", heading);
    for (const struct finding *it = diagnosis.items + first; it < diagnosis.items + end; it++) {
        fprintf(html.out, "<li class=\"%s\"><b>%s: %s.</b> ", SEVERITY_NAMES[it->severity],
                SEVERITY_NAMES[it->severity], CAUSE_NAMES[it->cause]);
        text_print_for_markup(html.out, it->evidence);
        fputs(" Seen in ", html.out);
        html_print_case(html, it->cases.items[0]);
        fprintf(html.out, it->cases.count > 1 ? " and %lld more. " : ". ",
                (long long)it->cases.count - 1);
        html_print_element(html, "em", it->advice);
        fputs("</li>\n", html.out);
    }
    fputs("</ul>\n", html.out);
}

static void print_failures(struct html html, struct entries entries)
{
    struct entry_groups failures = {0};
    FOR_EACH_POINTER (const struct entry, entry, entries) {
        if (entry->status == STATUS_FAILED)
            entry_groups_add(html.arena, &failures, entry->reason, entry);
        FOR_EACH_POINTER (const char, text, entry->missed_floors)
            entry_groups_add(html.arena, &failures, text, entry);
    }
    html_print_groups(html, "What fails the run", failures, MAX_FAILURES);
    const char *const hosts = faults_host_list(html.arena, entries);
    if (*hosts != '\0') {
        html_print_after(
            html,
            "<h3>To keep jobs off the outliers</h3>\n<pre class=\"exclude\">--exclude=", hosts);
        fputs("</pre>\n", html.out);
    }
}

static void print_heading(struct html html, const struct summary *summary,
                          struct diagnosis diagnosis)
{
    static const char *const WORDS[] = {"FAIL", "UNDECIDED", "PASS", "MEASURED"};
    const enum verdict verdict = verdict_of(html.arena, summary).verdict;
    fprintf(html.out, "<section>\n<h1><b class=\"%s\">%s</b> ", VERDICT_NAMES[verdict],
            WORDS[verdict]);
    if (verdict == VERDICT_MEASURED && diagnosis.count > 0 &&
        diagnosis.items[0].severity == SEVERITY_FAULT)
        fputs("<b class=\"fail\">WITH A FAULT</b> ", html.out);
    text_print_for_markup(html.out, summary->label != NULL ? summary->label : "headroom report");
    fputs("</h1>\n", html.out);
}

/* As `compare` printed it. */
static void print_comparison(struct html html, const struct comparison_outcome *stored)
{
    struct comparison comparison;
    if (stored == NULL || stored->other.json == NULL ||
        !codec_from_text(&COMPARISON_CODEC, html.arena, stored->other.json, &comparison,
                         &(struct error){0}))
        return;
    comparison.verdict = stored->verdict;
    comparison.conclusion = stored->conclusion;
    char *text = NULL;
    size_t bytes = 0;
    FILE *const table = open_memstream(&text, &bytes);
    comparison_print_table(table, &comparison);
    fclose(table);
    fputs("<h2>Comparison with the base</h2>\n", html.out);
    html_print_element(html, "pre", arena_adopt(html.arena, text));
}

void report_print_front_page(struct html html, const struct catalog *catalog,
                             const struct summary *summary)
{
    const struct run *const run = &summary->run;
    const struct diagnosis diagnosis = diagnosis_of(html.arena, summary->entries);
    print_heading(html, summary, diagnosis);
    fputs("<table class=\"facts\">\n", html.out);
    html_print_fact(html, "verdict", overall_outcome(html.arena, summary));
    html_print_fact(html, "why", overall_reasons(html.arena, summary, MAX_REASONS));
    html_print_fact(html, "machine", overall_machine(html.arena, run));
    html_print_fact(html, "started",
                    run->host == NULL ? run->started
                                      : arena_format(html.arena, "%s, from %s",
                                                     text_or_empty(run->started), run->host));
    html_print_fact(html, "unequal", overall_node_differences(html.arena, run, MAX_DIFFERENCES));
    html_print_fact(html, "peaks", overall_peaks(html.arena, catalog, summary->entries));
    html_print_fact(html, "MPI", overall_mpi(html.arena, summary->entries));
    fputs("</table>\n", html.out);
    print_findings(html, "Diagnosis", diagnosis, 0, smaller(diagnosis.count, MAX_FINDINGS));
    print_failures(html, summary->entries);
    fputs("</section>\n", html.out);
    print_comparison(html, summary->comparison);
    print_findings(html, "The rest of the diagnosis", diagnosis, MAX_FINDINGS, diagnosis.count);
}

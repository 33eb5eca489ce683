#include "harness/output/comparison_formats.h"

#include "common/numbers.h"
#include "common/quantity.h"
#include "common/text.h"

#include <math.h>
#include <string.h>

enum { BASE, NEW, CHANGE, INTERVAL, CELLS };

struct cells {
    struct short_text of[CELLS];
};

static struct cells cells_of(const struct compared_case *row)
{
    struct cells cells = {0};
    const size_t room = sizeof cells.of->text;
    const struct case_test *const test = &row->test;
    if (!case_is_tested(row))
        return cells;
    for (int side = BASE; side <= NEW; side++) {
        const double value = side == BASE ? test->base : test->candidate;
        cells.of[side] = format_seconds(value);
        if (test->metric != METRIC_SECONDS)
            cells.of[side] = format_percent(value, 1);
    }
    snprintf(cells.of[CHANGE].text, room, "%s%+.1f%%", test->unstable ? "! " : "",
             test->change.percent);
    if (isfinite(test->change.high))
        snprintf(cells.of[INTERVAL].text, room, "%+.1f%% to %+.1f%%", test->change.low,
                 test->change.high);
    return cells;
}

/* A change that does not pass says so, since a case may list several. */
static const char *mark_of(const struct figure_change *change)
{
    return change->verdict == VERDICT_FAIL        ? " (worse)"
           : change->verdict == VERDICT_UNDECIDED ? " (undecided)"
                                                  : "";
}

/* The reason and the changes, in one line. */
static const char *why_of(struct arena *arena, const struct compared_case *row)
{
    struct texts parts = {0};
    if (row->reason != NULL)
        APPEND(arena, &parts, row->reason);
    FOR_EACH (const struct figure_change, change, row->changes)
        texts_add(arena, &parts, "%s%s", change->text, mark_of(change));
    return texts_join(arena, parts, "; ");
}

static void print_method(FILE *out, const struct comparison *comparison)
{
    fprintf(out,
            "A change above zero is slower, and ! marks a case that is unstable in either run.%s\n",
            comparison->paired ? " Launches were alternated, and are tested in pairs." : "");
}

void comparison_print_table(FILE *out, const struct comparison *comparison)
{
    int width = (int)strlen("case");
    FOR_EACH (const struct compared_case, row, comparison->cases)
        width = (int)larger(width, (int64_t)strlen(row->label));
    fprintf(out, "%-*s  %9s  %9s  %9s  %20s  verdict\n", width, "case", "base", "new", "change",
            "95% interval");
    FOR_EACH (const struct compared_case, row, comparison->cases) {
        const struct cells cells = cells_of(row);
        fprintf(out, "%-*s  %9s  %9s  %9s  %20s  %s%s%s\n", width, row->label, cells.of[BASE].text,
                cells.of[NEW].text, cells.of[CHANGE].text, cells.of[INTERVAL].text,
                CASE_VERDICT_NAMES[row->verdict], row->reason != NULL ? ": " : "",
                text_or_empty(row->reason));
        FOR_EACH (const struct figure_change, change, row->changes)
            fprintf(out, "    %s%s\n", change->text, mark_of(change));
    }
    fputc('\n', out);
    print_method(out, comparison);
    if (comparison->differences.count > 0)
        fputs("What differs between the runs:\n", out);
    FOR_EACH (const struct difference, it, comparison->differences)
        fprintf(out, "  %s: %s -> %s\n", it->name, it->base, it->candidate);
    fprintf(out, "%s: %s\n", VERDICT_NAMES[comparison->verdict], comparison->conclusion);
}

void comparison_print_markdown(FILE *out, const struct comparison *comparison)
{
    fprintf(out, "### headroom: %s\n\n%s. ", VERDICT_NAMES[comparison->verdict],
            comparison->conclusion);
    print_method(out, comparison);
    fputs("\n| case | base | new | change | 95% interval | verdict | why |\n"
          "| --- | ---: | ---: | ---: | ---: | --- | --- |\n",
          out);
    struct arena arena = {0};
    FOR_EACH (const struct compared_case, row, comparison->cases) {
        const struct cells cells = cells_of(row);
        text_print_markdown_cell(out, row->label);
        for (int i = 0; i < CELLS; i++)
            text_print_markdown_cell(out, cells.of[i].text);
        fprintf(out, case_verdict_fails(row->verdict) ? "| **%s** " : "| %s ",
                CASE_VERDICT_NAMES[row->verdict]);
        text_print_markdown_cell(out, why_of(&arena, row));
        fputs("|\n", out);
    }
    arena_release(&arena);
    if (comparison->differences.count > 0)
        fputs("\n| what differs | base | new |\n| --- | --- | --- |\n", out);
    FOR_EACH (const struct difference, it, comparison->differences) {
        text_print_markdown_cell(out, it->name);
        text_print_markdown_cell(out, it->base);
        text_print_markdown_cell(out, it->candidate);
        fputs("|\n", out);
    }
}

static void print_junit_case(FILE *out, const char *group, const char *name, enum verdict outcome,
                             const char *message)
{
    fputs("  <testcase classname=\"headroom.", out);
    text_print_for_markup(out, group);
    fputs("\" name=\"", out);
    text_print_for_markup(out, name);
    fputs(outcome == VERDICT_FAIL        ? "\"><failure message=\""
          : outcome == VERDICT_UNDECIDED ? "\"><skipped message=\""
                                         : "\"><system-out>",
          out);
    text_print_for_markup(out, message);
    fputs(outcome != VERDICT_PASS ? "\"/></testcase>\n" : "</system-out></testcase>\n", out);
}

static enum verdict junit_outcome(enum case_verdict verdict)
{
    return case_verdict_fails(verdict)                            ? VERDICT_FAIL
           : verdict == CASE_UNDECIDED || verdict == CASE_SKIPPED ? VERDICT_UNDECIDED
                                                                  : VERDICT_PASS;
}

/* Ids are unique. The gate as a whole is one more test, so that an empty comparison fails too. */
void comparison_print_junit(FILE *out, const struct comparison *comparison)
{
    int counts[VERDICT_PASS + 1] = {0};
    counts[comparison->verdict]++;
    FOR_EACH (const struct compared_case, row, comparison->cases)
        counts[junit_outcome(row->verdict)]++;
    fprintf(out,
            "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
            "<testsuite name=\"headroom\" tests=\"%lld\" failures=\"%d\" errors=\"0\" "
            "skipped=\"%d\">\n",
            (long long)comparison->cases.count + 1, counts[VERDICT_FAIL],
            counts[VERDICT_UNDECIDED]);
    struct arena arena = {0};
    FOR_EACH (const struct compared_case, row, comparison->cases) {
        const struct cells cells = cells_of(row);
        print_junit_case(out, row->benchmark, row->id, junit_outcome(row->verdict),
                         arena_format(&arena, "%s %s %s %s", CASE_VERDICT_NAMES[row->verdict],
                                      cells.of[CHANGE].text, cells.of[INTERVAL].text,
                                      why_of(&arena, row)));
    }
    arena_release(&arena);
    print_junit_case(out, "gate", "the gate", comparison->verdict, comparison->conclusion);
    fputs("</testsuite>\n", out);
}

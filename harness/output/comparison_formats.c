#include "harness/output/comparison_formats.h"

#include "common/numbers.h"
#include "common/quantity.h"
#include "common/text.h"
#include "harness/analysis/comparison.h"
#include "harness/api/parameter.h"

#include <ctype.h>
#include <string.h>

enum { BASE, NEW, CHANGE, INTERVAL, CELLS };

struct cells {
    struct short_text of[CELLS];
};

static struct cells cells_of(const json_t *row)
{
    struct cells cells = {0};
    const size_t room = sizeof cells.of->text;
    if (!entry_is_set(row, "change"))
        return cells;
    for (int side = BASE; side <= NEW; side++) {
        const double value = entry_number(row, side == BASE ? "base" : "new");
        cells.of[side] = format_seconds(value);
        if (!entry_is(row, "metric", "seconds"))
            snprintf(cells.of[side].text, room, "%.1f%%", value);
    }
    snprintf(cells.of[CHANGE].text, room, "%s%+.1f%%",
             json_is_true(entry_get(row, "unstable")) ? "! " : "",
             entry_number(row, "change.percent"));
    if (entry_is_set(entry_get(row, "change"), "high"))
        snprintf(cells.of[INTERVAL].text, room, "%+.1f%% to %+.1f%%",
                 entry_number(row, "change.low"), entry_number(row, "change.high"));
    return cells;
}

static const char *method_of(const json_t *comparison)
{
    return json_is_true(entry_get(comparison, "paired"))
               ? "A change above zero is slower, and ! marks a case that is unstable in either "
                 "run. Launches were alternated, and are tested in pairs."
               : "A change above zero is slower, and ! marks a case that is unstable in either "
                 "run.";
}

void comparison_print_table(FILE *out, const json_t *comparison)
{
    int width = (int)strlen("case");
    size_t index = 0;
    const json_t *row = NULL;
    json_array_foreach (entry_get(comparison, "cases"), index, row)
        width = (int)larger(width, (int64_t)strlen(entry_text(row, "label")));
    fprintf(out, "%-*s  %9s  %9s  %9s  %20s  verdict\n", width, "case", "base", "new", "change",
            "95% interval");
    json_array_foreach (entry_get(comparison, "cases"), index, row) {
        const struct cells cells = cells_of(row);
        fprintf(out, "%-*s  %9s  %9s  %9s  %20s  %s%s%s\n", width, entry_text(row, "label"),
                cells.of[BASE].text, cells.of[NEW].text, cells.of[CHANGE].text,
                cells.of[INTERVAL].text, entry_text(row, "verdict"),
                entry_is_set(row, "reason") ? ": " : "", entry_text(row, "reason"));
    }
    fprintf(out, "\n%s\n", method_of(comparison));
    json_array_foreach (entry_get(comparison, "differences"), index, row)
        fprintf(out, "%s  %s: %s -> %s\n", index == 0 ? "What differs between the runs:\n" : "",
                entry_text(row, "name"), entry_text(row, "base"), entry_text(row, "new"));
    fprintf(out, "%s: %s\n", entry_text(comparison, "verdict"),
            entry_text(comparison, "conclusion"));
}

void comparison_print_markdown(FILE *out, const json_t *comparison)
{
    fprintf(out,
            "### headroom: %s\n\n%s. %s\n\n| case | base | new | change | 95%% interval | verdict "
            "| why |\n"
            "| --- | ---: | ---: | ---: | ---: | --- | --- |\n",
            entry_text(comparison, "verdict"), entry_text(comparison, "conclusion"),
            method_of(comparison));
    size_t index = 0;
    const json_t *row = NULL;
    json_array_foreach (entry_get(comparison, "cases"), index, row) {
        const struct cells cells = cells_of(row);
        text_print_markdown_cell(out, entry_text(row, "label"));
        for (int i = 0; i < CELLS; i++)
            text_print_markdown_cell(out, cells.of[i].text);
        fprintf(out, verdict_fails(entry_text(row, "verdict")) ? "| **%s** " : "| %s ",
                entry_text(row, "verdict"));
        text_print_markdown_cell(out, entry_text(row, "reason"));
        fputs("|\n", out);
    }
    json_array_foreach (entry_get(comparison, "differences"), index, row) {
        fputs(index == 0 ? "\n| what differs | base | new |\n| --- | --- | --- |\n" : "", out);
        text_print_markdown_cell(out, entry_text(row, "name"));
        text_print_markdown_cell(out, entry_text(row, "base"));
        text_print_markdown_cell(out, entry_text(row, "new"));
        fputs("|\n", out);
    }
}

static void print_junit_case(FILE *out, const char *group, const char *name, const char *outcome,
                             const char *message)
{
    fputs("  <testcase classname=\"headroom.", out);
    text_print_for_markup(out, group);
    fputs("\" name=\"", out);
    text_print_for_markup(out, name);
    fprintf(out, outcome != NULL ? "\"><%s message=\"" : "\"><system-out>", outcome);
    text_print_for_markup(out, message);
    fputs(outcome != NULL ? "\"/></testcase>\n" : "</system-out></testcase>\n", out);
}

static const char *junit_outcome(const json_t *row)
{
    return verdict_fails(entry_text(row, "verdict")) ? "failure"
           : entry_is(row, "verdict", "undecided") || entry_is(row, "verdict", "skipped")
               ? "skipped"
               : NULL;
}

/* Ids are unique. The gate as a whole is one more test, so that an empty comparison fails too. */
void comparison_print_junit(FILE *out, const json_t *comparison)
{
    const json_t *const rows = entry_get(comparison, "cases");
    const char *const whole =
        entry_is(comparison, "verdict", "fail") ? "failure" : junit_outcome(comparison);
    int counts[2] = {0};
    for (size_t i = 0; i <= json_array_size(rows); i++) {
        const char *const outcome =
            i < json_array_size(rows) ? junit_outcome(json_array_get(rows, i)) : whole;
        if (outcome != NULL)
            counts[strcmp(outcome, "skipped") == 0]++;
    }
    fprintf(
        out,
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
        "<testsuite name=\"headroom\" tests=\"%zu\" failures=\"%d\" errors=\"0\" skipped=\"%d\">\n",
        json_array_size(rows) + 1, counts[0], counts[1]);
    size_t index = 0;
    const json_t *row = NULL;
    json_array_foreach (rows, index, row) {
        const struct cells cells = cells_of(row);
        json_t *const message =
            json_sprintf("%s %s %s %s", entry_text(row, "verdict"), cells.of[CHANGE].text,
                         cells.of[INTERVAL].text, entry_text(row, "reason"));
        print_junit_case(out, entry_text(row, "benchmark"), entry_text(row, "id"),
                         junit_outcome(row), json_string_value(message));
        json_decref(message);
    }
    print_junit_case(out, "gate", "the gate", whole, entry_text(comparison, "conclusion"));
    fputs("</testsuite>\n", out);
}

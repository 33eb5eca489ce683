#include "harness/output/verdict.h"

#include "common/memory.h"
#include "common/numbers.h"
#include "harness/analysis/diagnosis.h"
#include "harness/output/overall.h"
#include "harness/output/standings.h"
#include "harness/records/stability.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_LINES = 24, COLUMNS = 100, INDENT = 9, MAX_STANDINGS = 12 };

/* Frees the text. */
static void add_line(json_t *lines, char *text)
{
    json_array_append_new(lines, text_json(text));
    free(text);
}

/* Appends a text to the array of lines, broken at spaces, with `heading` in its left margin. Frees
 * the text. An empty text adds nothing. */
static void add_paragraph(json_t *lines, const char *heading, char *text)
{
    for (const char *rest = text; *rest != '\0'; heading = "") {
        size_t length = strlen(rest);
        if (length > COLUMNS - INDENT) {
            const char *const space = memrchr(rest, ' ', COLUMNS - INDENT + 1);
            length = space != NULL ? (size_t)(space - rest) : strcspn(rest, " ");
        }
        add_line(lines, text_format("%-*s%.*s", INDENT, heading, (int)length, rest));
        rest += length + strspn(rest + length, " ");
    }
    free(text);
}

static void add_standing(json_t *lines, const struct standing *it, int width)
{
    const json_t *const best = it->highest;
    const bool is_measured = entry_is(best, "basis", "measured");
    char *const name = text_format(is_measured ? "%s" : "%s, %s", entry_text(best, "benchmark"),
                                   entry_text(best, "basis"));
    const char *const keys = strchr(entry_text(best, "label"), ' ');
    char *const limit =
        text_format(" (%s%s%s%s)", entry_text(best, "peak.limit"),
                    entry_is(best, "peak.source", "self") ? ", self" : "",
                    entry_is_unstable(best) ? ", unstable" : "",
                    entry_number(best, "percent_of_peak") >= 100.5 ? ", peak too low" : "");
    char *const figures = text_format("%-*s %5zu %7.0f%% %5.0f%% ", width, name, it->count,
                                      it->median_percent, entry_number(best, "percent_of_peak"));
    const int room = (int)larger(0, COLUMNS - (int64_t)(strlen(figures) + strlen(limit)));
    const bool is_cut = keys != NULL && (int)strlen(keys) > room;
    add_line(lines, text_format("%s%.*s%s%s", figures, is_cut ? room - 3 : room,
                                keys != NULL ? keys : "", is_cut ? "..." : "", limit));
    free(figures);
    free(limit);
    free(name);
}

/* A benchmark with measured cases shows only those, unless the verdict is to be whole. */
static bool is_shown(const struct standing *all, const struct standing *it, bool whole)
{
    for (; !whole && all->count > 0; all++) {
        if (all != it && entry_is(all->highest, "basis", "measured") &&
            entry_is(all->highest, "benchmark", entry_text(it->highest, "benchmark")))
            return false;
    }
    return true;
}

static void add_standings(json_t *lines, const json_t *entries, bool whole)
{
    struct standing *const all = standings_of(entries);
    int width = (int)strlen("benchmark");
    for (const struct standing *it = all; it->count > 0; it++) {
        const size_t basis = entry_is(it->highest, "basis", "measured")
                                 ? 0
                                 : 2 + strlen(entry_text(it->highest, "basis"));
        if (is_shown(all, it, whole))
            width =
                (int)larger(width, (int64_t)(strlen(entry_text(it->highest, "benchmark")) + basis));
    }
    if (all->count > 0)
        add_line(
            lines,
            text_format("%-*s cases  typical   best  percent of peak; the best case, and its limit",
                        width, "benchmark"));
    int shown = 0;
    for (const struct standing *it = all; it->count > 0; it++) {
        if (is_shown(all, it, whole) && (shown++ < MAX_STANDINGS || whole))
            add_standing(lines, it, width);
    }
    if (shown > MAX_STANDINGS && !whole)
        add_line(lines,
                 text_format("and %d more, which `headroom explain` shows", shown - MAX_STANDINGS));
    free(all);
}

static void add_finding(json_t *lines, const json_t *finding, const json_t *entries, bool whole)
{
    const json_t *const cases = entry_get(finding, "cases");
    const size_t count = json_array_size(cases);
    add_paragraph(lines, entry_text(finding, "severity"),
                  text_format("%s, in %zu case%s. %s %s", entry_text(finding, "cause"), count,
                              count > 1 ? "s" : "", entry_text(finding, "evidence"),
                              entry_text(finding, "advice")));
    const json_t *const violations = entry_get(finding, "violations");
    for (size_t i = 0; whole && i < json_array_size(violations); i++)
        add_line(lines, text_format("%*s- %s", INDENT, "",
                                    json_string_value(json_array_get(violations, i))));
    for (size_t i = 0; whole && violations == NULL && i < count; i++)
        add_line(lines, text_format("%*s- %s%s", INDENT, "",
                                    entry_text(diagnosis_case(finding, i, entries), "label"),
                                    i == 0 && count > 1 ? " (the worst)" : ""));
}

/* Causes are given in full while they fit, and the rest by name. */
static void add_diagnosis(json_t *lines, const json_t *entries, bool whole)
{
    json_t *const diagnosis = diagnosis_of(entries);
    json_t *const left_out = json_array();
    for (size_t i = 0; i < json_array_size(diagnosis); i++) {
        const json_t *const finding = json_array_get(diagnosis, i);
        json_t *const more = json_array();
        add_finding(more, finding, entries, whole);
        const size_t reserved = i + 1 < json_array_size(diagnosis) ? 2 : 0;
        if (whole || (json_array_size(left_out) == 0 &&
                      json_array_size(lines) + json_array_size(more) + reserved <= MAX_LINES))
            json_array_extend(lines, more);
        else
            json_array_append(left_out, entry_get(finding, "cause"));
        json_decref(more);
    }
    char *const names = text_join(left_out, ", ");
    if (*names != '\0')
        add_paragraph(lines, "also", text_format("%s: see `headroom explain`.", names));
    free(names);
    json_decref(left_out);
    json_decref(diagnosis);
}

static void print(FILE *out, const struct catalog *catalog, const struct summary *summary,
                  bool whole)
{
    json_t *const lines = json_array();
    add_paragraph(lines, "Verdict", overall_outcome(summary));
    add_paragraph(lines, "Machine", overall_machine(summary->run));
    add_paragraph(lines, "Unequal", overall_node_differences(summary->run, whole ? SIZE_MAX : 2));
    add_paragraph(lines, "Peaks", overall_peaks(catalog, summary->cases));
    add_paragraph(lines, "MPI", overall_mpi(summary->cases));
    add_standings(lines, summary->cases, whole);
    add_diagnosis(lines, summary->cases, whole);
    for (size_t i = 0; i < json_array_size(lines) && (whole || i < MAX_LINES); i++)
        fprintf(out, "%s\n", json_string_value(json_array_get(lines, i)));
    json_decref(lines);
}

void verdict_print(FILE *out, const struct catalog *catalog, const struct summary *summary)
{
    print(out, catalog, summary, false);
}

void verdict_print_whole(FILE *out, const struct catalog *catalog, const struct summary *summary)
{
    print(out, catalog, summary, true);
}

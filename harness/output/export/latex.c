/* A paragraph on the method and the machine, and booktabs tables. */
#include "harness/output/export/export.h"

#include "common/numbers.h"
#include "common/text.h"
#include "harness/output/entries.h"
#include "harness/output/table.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define ROWS_IN_TABLE 30

static void print_text(const char *text)
{
    static const char SPECIAL[] = "\\~^<>|\"`";
    static const char *const NAMES[] = {"textbackslash", "textasciitilde", "textasciicircum",
                                        "textless",      "textgreater",    "textbar",
                                        "textquotedbl",  "textasciigrave"};
    for (; *text != '\0'; text++) {
        const char *const special = strchr(SPECIAL, *text);
        if (special != NULL)
            printf("\\%s{}", NAMES[special - SPECIAL]);
        else if (strchr("#$%&_{}", *text) != NULL)
            printf("\\%c", *text);
        else if (*text != ' ' || text[1] != ' ')
            putchar((unsigned char)*text < ' ' ? ' ' : *text);
    }
}

static void print_after(const char *before, const char *text)
{
    fputs(before, stdout);
    print_text(text);
}

static void print_machine(const json_t *run)
{
    const int64_t nodes = larger(1, (int64_t)json_array_size(entry_get(run, "hosts")));
    print_after("\\paragraph{Machine.} We ran headroom ", entry_text(run, "build.version"));
    printf(" on %lld node%s with %.0f cores (", (long long)nodes, nodes > 1 ? "s, each" : "",
           entry_number(run, "topology.cores"));
    print_text(entry_text(run, "topology.cpu"));
    printf(") and %s of last-level cache",
           format_bytes(entry_number(run, "topology.last_cache_bytes")).text);
    print_after(", under Linux ", entry_text(run, "kernel"));
    print_after(".\nIt was built by ", entry_text(run, "build.compiler"));
    print_after(" with \\texttt{", entry_text(run, "build.flags"));
    print_after("}, and the MPI library was ``", entry_text(run, "mpi_library"));
    puts("''.\n");
}

static void print_method(const json_t *entries)
{
    double min = INFINITY;
    double max = 0;
    bool calculated = false;
    size_t index = 0;
    const json_t *entry = NULL;
    json_array_foreach (entries, index, entry) {
        calculated |= entry_is_ok(entry) && !entry_is(entry, "basis", "measured");
        if (!entry_is_ok(entry) || !entry_is(entry, "basis", "measured"))
            continue;
        min = fmin(min, entry_number(entry, "launches"));
        max = fmax(max, entry_number(entry, "launches"));
    }
    fputs("\\paragraph{Method.} ", stdout);
    if (max > 0) {
        printf(min < max ? "Each measured case had %.0f to %.0f" : "Each measured case had %.0f",
               min, max);
        printf(" fresh launch%s, and its results were checked.\nA sample is the slowest rank's "
               "time. We report the median of the launches' medians, and as spread %s.\n",
               max > 1 ? "es" : "",
               min >= 6  ? "the width of a distribution-free 95\\% interval"
               : max < 6 ? "their range"
                         : "their range or, from six launches up, the width of a "
                           "distribution-free 95\\% interval");
        puts("The peak is the rate that the work's least bytes, flops and messages would allow. "
             "Unless it is marked as\n"
             "stated, it was measured in the same launch, in turns with the samples; \\emph{self} "
             "marks one that\n"
             "the suite's own code sets.");
    }
    if (calculated)
        puts("Rows marked as emulated, simulated or modelled are not measurements of a real "
             "network.");
}

static void print_row(const char *label, const struct table_row *row, const json_t *marks)
{
    print_text(label);
    char *const list = text_join(marks, ",");
    if (*list != '\0')
        printf("$^{%s}$", list);
    free(list);
    for (int i = 0; i < TABLE_COLUMNS; i++) {
        const char *const cell = row->cells[i].text;
        const size_t length = strlen(cell);
        if (length > 3 && strcmp(cell + length - 3, " us") == 0)
            printf(" & %.*s $\\mu$s", (int)length - 3, cell);
        else
            print_after(" & ", cell);
    }
    puts(" \\\\");
}

static void print_table(const char *benchmark, const json_t *entries, size_t first)
{
    print_after("\n\\begin{table*}\n\\centering\\footnotesize\n\\caption{", benchmark);
    printf("%s: the time of one operation, and its rate against the peak.}\n"
           "\\begin{tabular}{@{}p{0.3\\linewidth}rrrrrl@{}}\n\\toprule\n",
           first > 0 ? ", continued" : "");
    const struct table_row heading = table_heading();
    print_row("case", &heading, NULL);
    puts("\\midrule");
    json_t *const numbers = json_object();
    for (size_t i = first; i < json_array_size(entries) && i < first + ROWS_IN_TABLE; i++) {
        const json_t *const entry = json_array_get(entries, i);
        const struct table_row row = table_row(entry);
        json_t *const notes = table_notes(entry);
        for (size_t j = 0; j < json_array_size(notes); j++) {
            const char *const note = json_string_value(json_array_get(notes, j));
            if (json_object_get(numbers, note) == NULL)
                json_object_set_new(numbers, note,
                                    json_sprintf("%zu", json_object_size(numbers) + 1));
            json_array_set(notes, j, json_object_get(numbers, note));
        }
        const char *const keys = strchr(entry_text(entry, "label"), ' ');
        fputs("\\raggedright ", stdout);
        print_row(keys != NULL ? keys + 1 : benchmark, &row, notes);
        json_decref(notes);
    }
    puts("\\bottomrule\n\\end{tabular}\n\\par\\raggedright");
    const char *note = NULL;
    const json_t *number = NULL;
    json_object_foreach (numbers, note, number) {
        printf("$^{%s}$", json_string_value(number));
        print_text(note);
        puts(".");
    }
    puts("\\end{table*}");
    json_decref(numbers);
}

bool export_latex(const struct export *export, struct error *error)
{
    (void)error;
    puts("% Needs \\usepackage{booktabs} and \\usepackage[T1]{fontenc}.");
    print_machine(export->summary->run);
    print_method(export->summary->cases);
    json_t *const groups = json_object();
    size_t index = 0;
    const json_t *entries = NULL;
    json_array_foreach (export->summary->cases, index, entries)
        group_add(groups, entry_text(entries, "benchmark"), entries);
    const char *benchmark = NULL;
    json_object_foreach (groups, benchmark, entries) {
        for (size_t first = 0; first < json_array_size(entries); first += ROWS_IN_TABLE)
            print_table(benchmark, entries, first);
    }
    json_decref(groups);
    return true;
}

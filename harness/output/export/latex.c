/* Paragraphs on the machine and the method, then booktabs tables and the figures. */
#include "harness/output/export/export.h"

#include "common/memory.h"
#include "common/numbers.h"
#include "common/quantity.h"
#include "common/status.h"
#include "harness/output/export/latex_tables.h"
#include "harness/output/export/latex_text.h"
#include "harness/output/figures/figure.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define WIDEST_COLUMN 300 /* points: a wider figure spans both columns */

/* `label` is NULL where there is only one run. */
static void print_machine(const json_t *run, const char *label)
{
    if (entry_is_set(run, "imported")) /* its files do not describe their machine */
        return;
    const int64_t nodes = larger(1, (int64_t)json_array_size(entry_get(run, "hosts")));
    latex_print_after(label != NULL ? "\\paragraph{Machine of " : "\\paragraph{Machine",
                      label != NULL ? label : "");
    latex_print_after("} We ran headroom ", entry_text(run, "build.version"));
    printf(" on %lld node%s with %.0f cores (", (long long)nodes, nodes > 1 ? "s, each" : "",
           entry_number(run, "topology.cores"));
    latex_print(entry_text(run, "topology.cpu"));
    printf(") and %s of last-level cache",
           format_bytes(entry_number(run, "topology.last_cache_bytes")).text);
    latex_print_after(", under Linux ", entry_text(run, "kernel"));
    latex_print_after(".\nIt was built by ", entry_text(run, "build.compiler"));
    latex_print_after(" with \\texttt{", entry_text(run, "build.flags"));
    latex_print_after("}, and the MPI library was ``", entry_text(run, "mpi_library"));
    puts("''.\n");
}

static void print_method(const json_t *entries)
{
    double min = INFINITY;
    double max = 0;
    bool calculated = false;
    bool imported = false;
    bool has_program = false;
    bool all_checked = true;
    size_t index = 0;
    const json_t *entry = NULL;
    json_array_foreach (entries, index, entry) {
        const bool is_imported = entry_is(entry, "basis", "imported");
        imported |= is_imported;
        calculated |= entry_is_ok(entry) && !entry_is(entry, "basis", "measured") && !is_imported;
        if (!entry_is_ok(entry) || !entry_is(entry, "basis", "measured"))
            continue;
        const bool is_program = entry_is(entry, "params.source.kind", "program");
        has_program |= is_program;
        all_checked &= !is_program || json_array_size(entry_get(entry, "params.source.check")) > 0;
        min = fmin(min, entry_number(entry, "launches"));
        max = fmax(max, entry_number(entry, "launches"));
    }
    fputs("\\paragraph{Method} ", stdout);
    if (max > 0) {
        printf(min < max ? "Each measured case had %.0f to %.0f" : "Each measured case had %.0f",
               min, max);
        printf(" fresh launch%s%s.\nA sample is the slowest rank's "
               "time. We report the median of the launches' medians, and as spread %s.\n",
               max > 1 ? "es" : "", all_checked ? ", and its results were checked" : "",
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
    if (has_program)
        puts("An external program gave one sample in each launch, and its peak was measured on the "
             "same cores\njust before and after it.");
    if (imported)
        puts("Rows marked as imported were measured by the tool that they name, with its own "
             "method.");
    if (calculated)
        puts("Rows marked as emulated, simulated or modelled are not measurements of a real "
             "network.");
}

/* A path goes into the document as it is, so it may hold nothing that TeX would act on. */
static bool is_plain_path(const char *path)
{
    static const char PLAIN[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=.,/";
    return path[strspn(path, PLAIN)] == '\0';
}

static bool print_figure(const char *folder, const char *name, const struct style *style,
                         struct error *error)
{
    char *const path = text_format("%s/figures/%s.txt", folder, name);
    char *const caption =
        is_plain_path(name) || FAIL(error, "%s/figures/index.json is damaged", folder)
            ? text_read_file(path, error)
            : NULL;
    free(path);
    if (caption == NULL)
        return false;
    const char *const star = style->width > WIDEST_COLUMN ? "*" : "";
    printf("\n\\begin{figure%s}[tp]\n\\centering\n\\includegraphics[width=\\linewidth]{"
           "\\headroomfigures/%s.pdf}\n",
           star, name);
    latex_print_after("\\caption{", caption);
    printf("}\n\\label{fig:%s}\n\\end{figure%s}\n", name, star);
    free(caption);
    return true;
}

static const struct style *paper_style_named(const char *name)
{
    for (const struct style *style = STYLES; style->name != NULL; style++) {
        if (strcmp(style->name, name) == 0 && !style->headings)
            return style;
    }
    return NULL;
}

static void print_figures_folder(const struct export *export, const char *folder)
{
    const bool is_named = export->aliases == NULL && is_plain_path(folder);
    printf("\n\\providecommand{\\headroomfigures}{%s%sfigures}\n", is_named ? folder : "",
           is_named ? "/" : "");
    if (!is_named)
        complain(0, "copy %s/figures beside the document, or define \\headroomfigures as its path",
                 folder);
}

/* Only figures in a paper's style are included, since the text of others would come out tiny. */
static bool print_figures(const struct export *export, struct error *error)
{
    const char *const folder = export->figures != NULL ? export->figures : export->folder;
    char *const path = text_format("%s/figures/index.json", folder);
    json_t *const index =
        export->figures != NULL || export->run_count == 1 ? json_load_file(path, 0, NULL) : NULL;
    const struct style *const style = paper_style_named(entry_text(index, "style"));
    bool good =
        style != NULL || export->figures == NULL ||
        FAIL(error, "%s has no figures in a paper's style: use `headroom plot --style acm-column`",
             folder);
    if (style != NULL)
        print_figures_folder(export, folder);
    else
        puts(
            "\n% To include the figures, first draw them with `headroom plot --style acm-column`.");
    for (size_t i = 0; good && style != NULL && i < json_array_size(entry_get(index, "figures"));
         i++)
        good =
            print_figure(folder, entry_text(json_array_get(entry_get(index, "figures"), i), "name"),
                         style, error);
    /* acmart balances the columns of its last page, and garbles the floats that are still waiting.
     */
    if (style != NULL)
        puts("\n\\clearpage");
    json_decref(index);
    free(path);
    return good;
}

bool export_latex(const struct export *export, struct error *error)
{
    puts("% Needs \\usepackage{booktabs,graphicx} and "
         "\\usepackage[T1]{fontenc}.\n\\extrafloats{200}\n\\begin{sloppypar}");
    json_t *const entries = json_array();
    for (int i = 0; i < export->run_count; i++) {
        print_machine(export->summary[i].run,
                      export->run_count > 1
                          ? json_string_value(json_array_get(export->labels, (size_t)i))
                          : NULL);
        json_array_extend(entries, export->summary[i].cases);
    }
    print_method(entries);
    json_decref(entries);
    puts("\\end{sloppypar}");
    latex_print_tables(export);
    return print_figures(export, error);
}

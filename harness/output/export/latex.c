/* Paragraphs on the machine and the method, then booktabs tables and the figures. */
#include "harness/output/export/export.h"

#include "common/json_file.h"
#include "common/numbers.h"
#include "common/quantity.h"
#include "common/status.h"
#include "harness/output/figures/figure.h"
#include "harness/user/source.h"

#include <stdlib.h>
#include <string.h>

#define WIDEST_COLUMN 300 /* points: a wider figure spans both columns */

/* `label` is NULL where there is only one run. */
static void print_machine(const struct run *run, const char *label)
{
    if (run->imported.count > 0) /* its files do not describe their machine */
        return;
    const struct node_topology topology = run_topology(run);
    const int nodes = run_node_count(run);
    latex_print(label != NULL ? "\\paragraph{Machine of " : "\\paragraph{Machine", label);
    latex_print("} We ran headroom ", run->build.version);
    printf(" on %d node%s with %d cores", nodes, nodes > 1 ? "s, each" : "", topology.cores);
    latex_print(" (", topology.cpu);
    printf(") and %s of last-level cache", format_bytes((double)topology.last_cache_bytes).text);
    latex_print(", under Linux ", run->kernel);
    latex_print(".\nheadroom itself was built by ", run->build.compiler);
    latex_print(" with \\texttt{", run->build.flags);
    latex_print("}, and the MPI library was ``", run->mpi_library);
    puts("''.\n");
}

static void print_method(struct entries entries)
{
    int min = INT32_MAX;
    int max = 0;
    bool calculated = false;
    bool has_forecast = false;
    bool imported = false;
    bool has_program = false;
    bool all_checked = true;
    bool has_peak = false;
    FOR_EACH_POINTER (const struct entry, entry, entries) {
        const bool is_imported = entry->basis == BASIS_IMPORTED;
        has_forecast |= entry_is_forecast(entry);
        imported |= is_imported;
        calculated |= entry_is_ok(entry) && entry->basis != BASIS_MEASURED && !is_imported;
        if (!entry_is_ok(entry) || entry->basis != BASIS_MEASURED)
            continue;
        const struct source *const source = entry->spec.params.source;
        if (source != NULL && source->program != NULL) {
            has_program = true;
            all_checked &= source->program->check.count > 0;
        }
        has_peak |= entry->peak != NULL;
        min = (int)smaller(min, entry->launches);
        max = (int)larger(max, entry->launches);
    }
    fputs("\\paragraph{Method} ", stdout);
    if (max > 0) {
        printf(min < max ? "Each measured case had %d to %d" : "Each measured case had %d", min,
               max);
        printf(" fresh launch%s%s.\nA sample is the slowest rank's "
               "time. We report the median of the launches' medians, and as spread %s.\n",
               max > 1 ? "es" : "", all_checked ? ", and its results were checked" : "",
               min >= 6  ? "the width of a distribution-free 95\\% interval"
               : max < 6 ? "their range"
                         : "their range or, from six launches up, the width of a "
                           "distribution-free 95\\% interval");
    }
    if (has_peak) {
        puts("The peak is the rate that the work's least bytes, flops and messages would allow. "
             "Unless it is marked as\n"
             "stated, it was measured in the same launch, in turns with the samples; \\emph{self} "
             "marks one that\n"
             "the suite's own code sets.");
    }
    if (has_program && !has_peak)
        puts("An external program gave one sample in each launch.");
    else if (has_program)
        puts("An external program gave one sample in each launch, and its peak was measured on the "
             "same cores\njust before and after it.");
    if (imported)
        puts("Rows marked as imported were measured by the tool that they name, with its own "
             "method.");
    if (calculated)
        puts("Rows marked as emulated, simulated or modelled are not measurements of a real "
             "network.");
    if (has_forecast)
        puts("An external code was simulated by replaying its MPI calls under SimGrid, with the "
             "processor time\nbetween them as it was recorded on this machine.");
}

/* A path goes into the document as it is, so it may hold nothing that TeX would act on. */
static bool is_plain_path(const char *path)
{
    static const char PLAIN[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=.,/";
    return path[strspn(path, PLAIN)] == '\0';
}

static bool print_figure(struct arena *arena, const char *folder, const char *name,
                         const struct style *style, struct error *error)
{
    if (!is_plain_path(name))
        return FAIL(error, "%s/figures/index.json is damaged", folder);
    char *const caption =
        text_read_file(arena_format(arena, "%s/figures/%s.txt", folder, name), error);
    if (caption == NULL)
        return false;
    const char *const star = style->width > WIDEST_COLUMN ? "*" : "";
    printf("\n\\begin{figure%s}[tp]\n\\centering\n\\includegraphics[width=\\linewidth]{"
           "\\headroomfigures/%s.pdf}\n",
           star, name);
    latex_print("\\caption{", caption);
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
    printf("\\providecommand{\\headroomfigures}{%s%sfigures}\n", is_named ? folder : "",
           is_named ? "/" : "");
    if (!is_named)
        complain(0, "copy %s/figures beside the document, or define \\headroomfigures as its path",
                 folder);
}

/* Only figures in a paper's style are included, since the text of others would come out tiny. */
static bool print_figures(const struct export *export, struct error *error)
{
    const char *const folder = export->figures != NULL ? export->figures : export->folder;
    struct figure_index index = {0};
    const bool has_index = (export->figures != NULL || export->run_count == 1) &&
                           json_file_read(folder, "figures/index.json", &FIGURE_INDEX_CODEC,
                                          export->arena, &index, error);
    const struct style *const style =
        has_index ? paper_style_named(text_or_empty(index.style)) : NULL;
    if (style == NULL) {
        puts(
            "\n% To include the figures, first draw them with `headroom plot --style acm-column`.");
        return export->figures == NULL ||
               FAIL(error,
                    "%s has no figures in a paper's style: use `headroom plot --style acm-column`",
                    folder);
    }
    puts("\n\\begingroup"); /* so that the next export in a document has its own folder */
    print_figures_folder(export, folder);
    bool good = true;
    FOR_EACH (const struct figure_texts, figure, index.figures)
        good = good &&
               (figure->shows_nothing ||
                print_figure(export->arena, folder, text_or_empty(figure->name), style, error));
    /* acmart balances its last page's columns, and garbles the floats that are still waiting. */
    puts("\n\\endgroup\n\\clearpage");
    return good;
}

bool export_latex(const struct export *export, struct error *error)
{
    puts("% Needs \\usepackage{booktabs,graphicx} and "
         "\\usepackage[T1]{fontenc}.");
    latex_print_definitions();
    puts("\\extrafloats{200}\n\\begin{sloppypar}");
    struct entries entries = {0};
    for (int i = 0; i < export->run_count; i++) {
        print_machine(&export->summary[i].run,
                      export->run_count > 1 ? export->labels.items[i] : NULL);
        FOR_EACH_POINTER (const struct entry, entry, export->summary[i].entries)
            APPEND(export->arena, &entries, entry);
    }
    print_method(entries);
    puts("\\end{sloppypar}");
    latex_print_tables(export);
    latex_print_studies(export);
    latex_print_profiles(export);
    latex_print_metrics(export);
    return print_figures(export, error);
}

#include "harness/output/derived.h"

#include "common/memory.h"
#include "harness/analysis/diagnosis.h"
#include "harness/analysis/node_differences.h"
#include "harness/output/csv.h"
#include "harness/output/figures/figures.h"
#include "harness/output/report/report.h"
#include "harness/records/store.h"

#include <stdlib.h>

json_t *derived_summary_json(const struct summary *summary)
{
    return json_pack("{s:i, s:b, s:o, s:o, s:O}", "format", RUN_FORMAT, "completed",
                     json_is_true(entry_get(summary->run, "completed")), "diagnosis",
                     diagnosis_of(summary->cases), "node_differences",
                     node_differences_of(summary->run), "cases", summary->cases);
}

bool derived_write_tables(const struct summary *summary, const char *folder, struct error *error)
{
    json_t *const whole = derived_summary_json(summary);
    struct draft csv;
    const bool good = file_write_json(folder, "summary.json", whole, error) &&
                      draft_open(&csv, folder, "summary.csv", error);
    json_decref(whole);
    if (!good)
        return false;
    csv_print(csv.out, summary->cases);
    return draft_commit(&csv, error);
}

/* The index tells the LaTeX export which figures there are, and how wide. */
static bool write_index(const struct plot_context *figures, struct error *error)
{
    json_t *const index =
        json_pack("{s:s, s:O}", "style", figures->style->name, "figures", figures->drawn);
    const bool good = file_write_json(figures->folder, "index.json", index, error);
    json_decref(index);
    return good;
}

bool derived_write_plot(const struct plot_context *plot, struct error *error)
{
    char *const figures_folder = text_format("%s/figures", plot->folder);
    struct plot_context figures = *plot;
    figures.folder = figures_folder;
    figures.drawn = plot->drawn != NULL ? json_incref(plot->drawn) : json_array();
    bool good = figures_draw(&figures, error) && write_index(&figures, error);
    struct error later_error; /* only the first error is reported */
    good = report_write(&figures, plot->folder, good ? error : &later_error) && good;
    json_decref(figures.drawn);
    free(figures_folder);
    return good;
}

bool derived_write_figures(struct plot_context plot, const struct summary *summary,
                           struct error *error)
{
    json_t *const runs = json_pack("[o]", json_copy(summary->run));
    json_object_set(json_array_get(runs, 0), "cases", summary->cases);
    plot.runs = runs;
    plot.entries = summary->cases;
    plot.style = STYLES;
    const bool good = derived_write_plot(&plot, error);
    json_decref(runs);
    return good;
}

#include "harness/output/derived.h"

#include "common/memory.h"
#include "harness/output/csv.h"
#include "harness/output/figures/figures.h"
#include "harness/output/report/report.h"
#include "harness/records/store.h"

#include <stdlib.h>

bool derived_write_tables(const struct summary *summary, const char *folder, struct error *error)
{
    json_t *const whole = summary_json(summary);
    struct draft csv;
    const bool good = file_write_json(folder, "summary.json", whole, error) &&
                      draft_open(&csv, folder, "summary.csv", error);
    json_decref(whole);
    if (!good)
        return false;
    csv_print(csv.out, summary->cases);
    return draft_commit(&csv, error);
}

bool derived_write_plot(const struct plot_context *plot, const json_t *runs, struct error *error)
{
    char *const figures_folder = text_format("%s/figures", plot->folder);
    struct plot_context figures = *plot;
    figures.folder = figures_folder;
    figures.drawn = plot->drawn != NULL ? json_incref(plot->drawn) : json_array();
    bool good = figures_draw(&figures, error);
    struct error later_error; /* only the first error is reported */
    good = report_write(&figures, runs, plot->folder, good ? error : &later_error) && good;
    json_decref(figures.drawn);
    free(figures_folder);
    return good;
}

bool derived_write_figures(const struct catalog *catalog, const struct summary *summary,
                           const char *folder, json_t *drawn, struct error *error)
{
    json_t *const runs = json_pack("[O]", summary->run);
    const struct plot_context plot = {.catalog = catalog,
                                      .entries = summary->cases,
                                      .style = STYLES,
                                      .folder = folder,
                                      .drawn = drawn};
    const bool good = derived_write_plot(&plot, runs, error);
    json_decref(runs);
    return good;
}

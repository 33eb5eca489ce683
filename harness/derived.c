#include "harness/derived.h"

#include "common/memory.h"
#include "harness/csv.h"
#include "harness/figures/figures.h"
#include "harness/report.h"
#include "harness/store.h"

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

bool derived_write_figures(const struct catalog *catalog, const struct summary *summary,
                           const char *folder, struct error *error)
{
    char *const figures_folder = text_format("%s/figures", folder);
    const struct gallery gallery = {figures_folder, STYLES, json_array()};
    bool good =
        figures_draw(&(struct exhibit){&gallery, catalog, .entries = summary->cases}, error);
    struct error unheard;
    good = report_write(summary, &gallery, folder, good ? error : &unheard) && good;
    json_decref(gallery.drawn);
    free(figures_folder);
    return good;
}

#include "harness/output/derived.h"

#include "common/memory.h"
#include "harness/output/csv.h"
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

static bool write_all(struct exhibit exhibit, const json_t *runs, const struct style *style,
                      const char *folder, json_t *drawn, struct error *error)
{
    char *const figures_folder = text_format("%s/figures", folder);
    const struct gallery gallery = {figures_folder, style,
                                    drawn != NULL ? json_incref(drawn) : json_array()};
    exhibit.gallery = &gallery;
    bool good = figures_draw(&exhibit, error);
    struct error unheard;
    good = report_write(&exhibit, runs, folder, good ? error : &unheard) && good;
    json_decref(gallery.drawn);
    free(figures_folder);
    return good;
}

bool derived_write_figures(const struct catalog *catalog, const struct summary *summary,
                           const char *folder, json_t *drawn, struct error *error)
{
    json_t *const runs = json_pack("[O]", summary->run);
    const bool good = write_all((struct exhibit){.catalog = catalog, summary->cases}, runs, STYLES,
                                folder, drawn, error);
    json_decref(runs);
    return good;
}

bool derived_write_exhibit(const struct exhibit *exhibit, const json_t *runs,
                           const struct style *style, const char *folder, struct error *error)
{
    return write_all(*exhibit, runs, style, folder, NULL, error);
}

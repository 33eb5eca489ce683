#include "benchmarks/congestion/impact_figure.h"

#include "common/memory.h"
#include "common/numbers.h"
#include "common/quantity.h"
#include "harness/output/entries.h"
#include "harness/output/figures/bars.h"
#include "harness/output/wording.h"

#include <stdlib.h>

static struct short_text figure_of(const json_t *test, const char *state, const char *statistic)
{
    const double seconds = entry_number(entry_get(test, state), statistic);
    return entry_is_set(test, "bytes") ? format_rate(entry_number(test, "bytes") / seconds, "B/s")
                                       : format_seconds(seconds);
}

static void add_bars(struct bars *bars, const json_t *entry)
{
    static const struct wording STATISTICS[] = {{"mean", "mean"}, {"p99", "99th percentile"}};
    const char *name = NULL;
    const json_t *test = NULL;
    json_object_foreach (entry_get(entry, "details.congestion.tests"), name, test) {
        for (size_t i = 0; i < COUNT_OF(STATISTICS); i++) {
            const char *const statistic = STATISTICS[i].setting;
            const double impact = entry_number(entry_get(test, "impact"), statistic);
            struct bar *const bar =
                bars_add(bars, text_format("%s, %s", name, STATISTICS[i].words), impact);
            bar->series = (int)i;
            bar->basis = basis_named(entry_text(entry, "basis"));
            snprintf(bar->note, sizeof bar->note, "%.1f× (%.24s to %.24s)", impact,
                     figure_of(test, "isolated", statistic).text,
                     figure_of(test, "loaded", statistic).text);
        }
    }
}

bool impact_figure_draw(const struct plot_context *plot, const struct benchmark *benchmark,
                        struct error *error)
{
    json_t *const entries = entries_with(plot->entries, benchmark, "details.congestion", NULL);
    bool good = true;
    for (int page = 0; good && page < smaller(MAX_PAGES, (int64_t)json_array_size(entries));
         page++) {
        const json_t *const entry = json_array_get(entries, (size_t)page);
        struct bars bars = {.axis_label = "impact factor: loaded time over isolated time",
                            .threshold = 1,
                            .aligns_notes = true};
        add_bars(&bars, entry);
        char *const name = page_name("congestion-impact", page);
        char *const heading = wording_of_entry(plot->catalog, entry);
        const struct figure_texts texts = {
            .name = name,
            .heading = heading,
            .note = "A fifth of the nodes measure, first alone and then while the others load the "
                    "network. At the dashed line, the load costs nothing."};
        good = bars_draw(&bars, plot, texts, error);
        free(heading);
        free(name);
    }
    json_decref(entries);
    return good;
}

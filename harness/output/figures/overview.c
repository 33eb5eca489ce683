/* Every case as a bar of its share of the peak. */
#include "harness/output/figures/kinds.h"

#include "harness/output/entries.h"
#include "harness/output/figures/bars.h"

#include <math.h>
#include <stdlib.h>

static void add_case(struct bars *bars, const struct catalog *catalog, const json_t *entry)
{
    const double percent = entry_is_ok(entry) ? entry_number(entry, "percent_of_peak") : NAN;
    struct bar *const bar = bars_add(bars, entry_title(entry), percent);
    bar->series = entry_series(catalog, entry);
    bar->basis = basis_named(entry_text(entry, "basis"));
    snprintf(bar->note, sizeof bar->note, "%s", entry_text(entry, "status"));
    if (!entry_is_ok(entry))
        return;
    bar->low = entry_number(entry, "percent_spread.low");
    bar->high = entry_number(entry, "percent_spread.high");
    const bool warns = json_array_size(entry_get(entry, "warnings")) > 0;
    const int decimals = percent < 10 || (percent > 98 && percent < 101);
    snprintf(bar->note, sizeof bar->note, "%.*f%% %s%s%s%s", decimals, percent,
             entry_text(entry, "peak.limit"), bar->basis != BASIS_MEASURED ? ", " : "",
             bar->basis != BASIS_MEASURED ? entry_text(entry, "basis") : "", warns ? " (w)" : "");
}

static double standing(const struct bar *bar)
{
    return !isnan(bar->value) ? bar->value : bar->note[0] == 'f' ? -1 : INFINITY;
}

static int worst_first(const void *left, const void *right)
{
    return (standing(left) > standing(right)) - (standing(left) < standing(right));
}

bool figure_overview(const struct plot_context *plot, struct error *error)
{
    struct bars bars = {"percent of peak (whiskers: spread of the launches; (w): has a warning)",
                        .threshold = 100};
    for (size_t i = 0; i < json_array_size(plot->entries); i++)
        add_case(&bars, plot->catalog, json_array_get(plot->entries, i));
    char label[128];
    if (bars.count > MAX_BARS) {
        qsort(bars.items, (size_t)bars.count, sizeof *bars.items, worst_first);
        snprintf(label, sizeof label, "percent of peak, for the lowest %d of %lld cases", MAX_BARS,
                 (long long)bars.count);
        bars.axis_label = label;
    }
    return bars_draw(&bars, plot, "overview", "Percent of peak, and the limit that sets it", error);
}

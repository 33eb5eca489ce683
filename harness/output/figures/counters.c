/* The most telling counter that the machine has, beside the rate, for the largest case of each
 * curve. */
#include "harness/output/figures/figures.h"

#include "common/quantity.h"
#include "harness/output/figures/bars.h"
#include "harness/output/figures/curves.h"
#include "harness/records/summary.h"

static void add_cases(struct bars *bars, const struct exhibit *exhibit,
                      const struct benchmark *benchmark, const char *path)
{
    json_t *const entries = entries_with(exhibit->entries, benchmark, path, NULL);
    json_t *const curves = curves_group(&(struct plotted){benchmark, entries, NULL}, NULL, false);
    const char *title = NULL;
    const json_t *curve = NULL;
    json_object_foreach (curves, title, curve) {
        const json_t *const entry = curves_largest(benchmark, curve);
        struct bar *const bar = bars_add(bars, entry_title(entry), entry_number(entry, path));
        bar->series = entry_series(exhibit->catalog, entry);
        bar->basis = basis_named(entry_text(entry, "basis"));
        snprintf(
            bar->note, sizeof bar->note, "%s",
            format_rate(entry_number(entry, "rate.value"), entry_text(entry, "rate.unit")).text);
    }
    json_decref(curves);
    json_decref(entries);
}

bool figure_counters(const struct exhibit *exhibit, struct error *error)
{
    static const char *const COUNTERS[][2] = {
        {"derived.instructions_per_cycle", "instructions per cycle (beside each: its rate)"},
        {"derived.busy_cores", "busy cores, by the task clock (beside each: its rate)"}};
    struct bars bars = {0};
    for (int i = 0; i < 2 && bars.count == 0; i++) {
        bars.axis_label = COUNTERS[i][1];
        for (const struct benchmark *const *each = exhibit->catalog->benchmarks; *each != NULL;
             each++)
            add_cases(&bars, exhibit, *each, COUNTERS[i][0]);
    }
    return bars_draw(&bars, exhibit->gallery, "counters", "Counters beside the rates", error);
}

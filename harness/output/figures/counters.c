/* The most telling counter that the machine has, beside the rate, for the largest case of each
 * curve. */
#include "harness/output/figures/kinds.h"

#include "common/quantity.h"
#include "harness/output/figures/bars.h"
#include "harness/output/figures/curves.h"

static void add_cases(struct bars *bars, const struct plot_context *plot,
                      const struct benchmark *benchmark, const char *path)
{
    json_t *const entries = entries_with(plot->entries, benchmark, path, NULL);
    json_t *const curves =
        curves_group(&(struct curve_source){benchmark, entries, NULL}, NULL, false);
    const char *title = NULL;
    const json_t *curve = NULL;
    json_object_foreach (curves, title, curve) {
        const json_t *const entry = curves_largest(benchmark, curve);
        struct bar *const bar = bars_add(bars, entry_title(entry), entry_number(entry, path));
        bar->series = entry_series(plot->catalog, entry);
        bar->basis = basis_named(entry_text(entry, "basis"));
        snprintf(
            bar->note, sizeof bar->note, "%s",
            format_rate(entry_number(entry, "rate.value"), entry_text(entry, "rate.unit")).text);
    }
    json_decref(curves);
    json_decref(entries);
}

bool figure_counters(const struct plot_context *plot, struct error *error)
{
    static const char *const COUNTERS[][2] = {
        {"derived.instructions_per_cycle", "instructions per cycle (beside each: its rate)"},
        {"derived.busy_cores", "busy cores, by the task clock (beside each: its rate)"}};
    struct bars bars = {0};
    for (int i = 0; i < 2 && bars.count == 0; i++) {
        bars.axis_label = COUNTERS[i][1];
        for (const struct benchmark *const *each = plot->catalog->benchmarks; *each != NULL; each++)
            add_cases(&bars, plot, *each, COUNTERS[i][0]);
    }
    return bars_draw(&bars, plot, "counters", "Counters beside the rates", error);
}

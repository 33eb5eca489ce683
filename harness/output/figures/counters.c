/* The most telling counter that the machine has, for the largest case of each curve. */
#include "harness/output/figures/kinds.h"

#include "common/numbers.h"
#include "harness/output/figures/bars.h"
#include "harness/output/figures/curves.h"

static const struct counter {
    const char *path, *axis_label, *unit, *heading;
} COUNTERS[] = {
    {"derived.instructions_per_cycle", "instructions per cycle", "per cycle",
     "Instructions per cycle"},
    {"derived.busy_cores", "CPU time over elapsed time", "cores busy", "Busy cores"},
};

bool figure_counters(const struct plot_context *plot, struct error *error)
{
    for (const struct counter *counter = COUNTERS; counter < COUNTERS + COUNT_OF(COUNTERS);
         counter++) {
        struct bars bars = {.axis_label = counter->axis_label};
        json_t *const entries = curves_largest_of_each(plot, counter->path);
        size_t index = 0;
        const json_t *entry = NULL;
        json_array_foreach (entries, index, entry) {
            /* A column of a paper has room for one bar of each benchmark. */
            if (!plot->style->headings && index > 0 &&
                entry_is(json_array_get(entries, index - 1), "benchmark",
                         entry_text(entry, "benchmark")))
                continue;
            struct bar *const bar =
                bars_add_entry(&bars, plot->catalog, entry, entry_number(entry, counter->path));
            snprintf(bar->note, sizeof bar->note, "%.2f %s", bar->value, counter->unit);
        }
        json_decref(entries);
        if (bars.count > 0)
            return bars_draw(
                &bars, plot,
                (struct figure_texts){.name = "counters",
                                      .heading = counter->heading,
                                      .note = "Each bar is the largest case of its kind."},
                error);
    }
    return true;
}

/* The most telling counter that the machine has, for the largest case of each curve. */
#include "harness/output/figures/figures.h"

#include "common/numbers.h"
#include "harness/output/figures/bars.h"
#include "harness/output/figures/curves.h"

#include <math.h>

#define PER_CYCLE "instructions_per_cycle"
#define BUSY_CORES "busy_cores"

/* NaN if the entry has none. */
static double ratio_of(const struct entry *entry, const char *name)
{
    FOR_EACH (const struct named_number, ratio, entry->derived) {
        if (strcmp(ratio->name, name) == 0)
            return ratio->number;
    }
    return NAN;
}

static bool counts_cycles(const struct entry *entry)
{
    return isfinite(ratio_of(entry, PER_CYCLE));
}

static bool counts_cores(const struct entry *entry)
{
    return isfinite(ratio_of(entry, BUSY_CORES));
}

static const struct counter {
    const char *name;
    entry_test *is_counted;
    const char *axis_label, *unit, *heading;
} COUNTERS[] = {
    {PER_CYCLE, counts_cycles, "instructions per cycle", "per cycle", "Instructions per cycle"},
    {BUSY_CORES, counts_cores, "CPU time over elapsed time", "cores busy", "Busy cores"},
};

bool figure_counters(const struct plot_context *plot, struct error *error)
{
    for (const struct counter *counter = COUNTERS; counter < COUNTERS + COUNT_OF(COUNTERS);
         counter++) {
        struct bars bars = {.axis_label = counter->axis_label};
        const struct entries entries = curves_largest_of_each(plot, counter->is_counted);
        const char *benchmark = "";
        FOR_EACH_POINTER (const struct entry, entry, entries) {
            /* A column of a paper has room for one bar of each benchmark. */
            if (!plot->style->headings && strcmp(entry->spec.benchmark, benchmark) == 0)
                continue;
            benchmark = entry->spec.benchmark;
            struct bar *const bar =
                bars_add_entry(plot, &bars, entry, ratio_of(entry, counter->name));
            bar->note = arena_format(plot->arena, "%.2f %s", bar->value, counter->unit);
        }
        const struct figure_texts texts = {.name = "counters",
                                           .heading = counter->heading,
                                           .note = "Each bar is the largest case of its kind.",
                                           .shows_nothing = counter->is_counted == counts_cores};
        if (bars.count > 0)
            return bars_draw(&bars, plot, texts, error);
    }
    return true;
}

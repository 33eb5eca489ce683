/* Where the time goes: a stacked bar for each case that has a breakdown. */
#include "harness/output/figures/figures.h"

#include "harness/output/figures/bars.h"
#include "harness/output/figures/curves.h"
#include "harness/output/wording.h"

#define LINES_OF_A_BAR 2.5 /* with its label above it */

static bool has_split(const struct entry *entry)
{
    return entry->time_split != NULL;
}

static bool is_native(const struct entry *entry)
{
    return entry->basis == BASIS_MEASURED;
}

bool figure_time_split(const struct plot_context *plot, struct error *error)
{
    struct entries entries = entries_where(plot->arena, plot->entries, has_split);
    const bool all_fit = (double)entries.count * LINES_OF_A_BAR * line_height(plot->style) <
                         0.8 * plot->style->max_height;
    if (!all_fit) {
        /* Cases on a described network have figures of their own. */
        entries = curves_largest_of_each(plot, has_split);
        const struct entries native = entries_where(plot->arena, entries, is_native);
        entries = native.count > 0 ? native : entries;
    }
    struct bars bars = {
        .axis_label = "percent of the time of one operation",
        .part_names = {"bound", "computing beyond it", "exchanging", "waiting for slower ranks"}};
    bool with_transit = false;
    FOR_EACH_POINTER (const struct entry, entry, entries) {
        with_transit |= entry_counts_transit_as_waiting(entry);
        struct bar *const bar = bars_add_entry(plot, &bars, entry, 100);
        for (int i = 0; i < TIME_SPLIT_PARTS; i++)
            bar->parts[i] = 100 * entry->time_split->seconds[i] / entry->seconds.median;
        bar->note = arena_text(plot->arena, typeset_seconds(entry->seconds.median).text);
    }
    const struct figure_texts texts = {
        .name = "time-split",
        .heading = "Where the time goes",
        .note = arena_format(
            plot->arena, "The bound is the time that the case would take at its peak.%s%s",
            with_transit ? " Waiting includes that for messages in transit." : "",
            all_fit ? "" : " Of cases that differ only in size, the largest is shown.")};
    return bars_draw(&bars, plot, texts, error);
}

/* Where the time goes: a stacked bar for each case that has a breakdown. */
#include "harness/output/figures/kinds.h"

#include "common/memory.h"
#include "harness/output/figures/bars.h"
#include "harness/output/figures/curves.h"
#include "harness/output/wording.h"
#include "harness/records/time_split.h"

#include <stdlib.h>

#define LINES_OF_A_BAR 2.5 /* with its label above it */

/* Cases on a described network have figures of their own. */
static void keep_native_if_any(json_t *entries)
{
    bool any = false;
    for (size_t i = 0; i < json_array_size(entries); i++)
        any |= entry_is(json_array_get(entries, i), "basis", "measured");
    for (size_t i = json_array_size(entries); any && i-- > 0;) {
        if (!entry_is(json_array_get(entries, i), "basis", "measured"))
            json_array_remove(entries, i);
    }
}

bool figure_time_split(const struct plot_context *plot, struct error *error)
{
    json_t *entries = json_array();
    size_t index = 0;
    json_t *entry = NULL;
    json_array_foreach (plot->entries, index, entry) {
        if (entry_is_set(entry, "time_split"))
            json_array_append(entries, entry);
    }
    const bool all_fit =
        (double)json_array_size(entries) * LINES_OF_A_BAR * line_height(plot->style) <
        0.8 * plot->style->max_height;
    if (!all_fit) {
        json_decref(entries);
        entries = curves_largest_of_each(plot, "time_split");
        keep_native_if_any(entries);
    }
    struct bars bars = {
        .axis_label = "percent of the time of one operation",
        .part_names = {"bound", "computing beyond it", "exchanging", "waiting for slower ranks"}};
    bool with_transit = false;
    json_array_foreach (entries, index, entry) {
        with_transit |= time_split_counts_transit_as_waiting(entry);
        const double seconds = entry_number(entry, "seconds.median");
        struct bar *const bar = bars_add_entry(&bars, plot->catalog, entry, 100);
        for (int i = 0; i < TIME_SPLIT_PARTS; i++)
            bar->parts[i] =
                100 * entry_number(entry_get(entry, "time_split"), TIME_SPLIT_NAMES[i]) / seconds;
        snprintf(bar->note, sizeof bar->note, "%s", typeset_seconds(seconds).text);
    }
    json_decref(entries);
    char *const note =
        text_format("The bound is the time that the case would take at its peak.%s%s",
                    with_transit ? " Waiting includes that for messages in transit." : "",
                    all_fit ? "" : " Of cases that differ only in size, the largest is shown.");
    const bool good = bars_draw(
        &bars, plot,
        (struct figure_texts){.name = "time-split", .heading = "Where the time goes", .note = note},
        error);
    free(note);
    return good;
}

/* Where the time goes: a stacked bar for each case that has a breakdown or an MPI profile. */
#include "harness/output/figures/figures.h"

#include "harness/output/figures/bars.h"
#include "harness/output/figures/curves.h"
#include "harness/output/profile_text.h"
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

/* The entries that pass the test, or fewer if their bars would not fit. *note then says which. */
static struct entries entries_that_fit(const struct plot_context *plot, entry_test *test,
                                       const char **note)
{
    const struct entries all = entries_where(plot->arena, plot->entries, test);
    *note = "";
    if ((double)all.count * LINES_OF_A_BAR * line_height(plot->style) <
        0.8 * plot->style->max_height)
        return all;
    *note = " Of cases that differ only in size, the largest is shown.";
    /* Cases on a described network have figures of their own. */
    const struct entries largest = curves_largest_of_each(plot, test);
    const struct entries native = entries_where(plot->arena, largest, is_native);
    return native.count > 0 ? native : largest;
}

static bool draw_breakdowns(const struct plot_context *plot, const char *name, struct error *error)
{
    const char *selection = NULL;
    const struct entries entries = entries_that_fit(plot, has_split, &selection);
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
        .name = name,
        .heading = "Where the time goes",
        .note = arena_format(
            plot->arena, "The bound is the time that the case would take at its peak.%s%s",
            with_transit ? " Waiting includes that for messages in transit." : "", selection)};
    return bars_draw(&bars, plot, texts, error);
}

static bool shows_profile(const struct entry *entry)
{
    return entry_has_profile(entry) && entry->profile->calls.count > 0;
}

static bool draw_profiles(const struct plot_context *plot, struct error *error)
{
    const char *selection = NULL;
    const struct entries entries = entries_that_fit(plot, shows_profile, &selection);
    struct bars bars = {.axis_label = "percent of the profiled time"};
    for (int i = 0; i < PROFILE_PARTS; i++)
        bars.part_names[i] = profile_part_words(entries, i);
    FOR_EACH_POINTER (const struct entry, entry, entries) {
        const struct profile *const profile = entry->profile;
        struct bar *const bar = bars_add_entry(plot, &bars, entry, 100);
        for (int i = 0; i < PROFILE_PARTS; i++)
            bar->parts[i] = 100 * profile->parts[i] / profile->seconds;
        bar->note = arena_text(plot->arena, typeset_seconds(profile->seconds).text);
    }
    const struct figure_texts texts = {
        .name = "time-split",
        .heading = "Where the time goes, by the MPI profile",
        .note = arena_format(plot->arena, "%s%s", profile_parts_legend(plot->arena, entries),
                             selection)};
    return bars_draw(&bars, plot, texts, error);
}

/* A breakdown and a profile have different parts, so they cannot share a legend. */
bool figure_time_split(const struct plot_context *plot, struct error *error)
{
    const bool has_profiles = entries_where(plot->arena, plot->entries, shows_profile).count > 0;
    return draw_profiles(plot, error) &&
           draw_breakdowns(plot, has_profiles ? "time-split-phases" : "time-split", error);
}

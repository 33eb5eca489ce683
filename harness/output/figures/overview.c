/* Percent of peak at a glance: a bar for each case of a small run, or for each benchmark. */
#include "harness/output/figures/figures.h"

#include "common/quantity.h"
#include "harness/output/entries.h"
#include "harness/output/figures/bars.h"
#include "harness/output/standings.h"

#include <math.h>
#include <stdlib.h>

#define MAX_CASES_AT_A_GLANCE 12
#define MAX_DRAWN_PERCENT 110

static const struct bars PERCENT_BARS = {
    .axis_label = "percent of peak", .threshold = 100, .max_value = MAX_DRAWN_PERCENT};

static void add_case(const struct plot_context *plot, struct bars *bars, const struct entry *entry)
{
    const double percent = entry->peak != NULL ? entry->percent.median : NAN;
    struct bar *const bar = bars_add_entry(plot, bars, entry, percent);
    bar->note = entry_is_ok(entry) ? "no peak" : STATUS_NAMES[entry->status];
    if (entry->peak == NULL)
        return;
    const int decimals = percent < 10 || (percent > 98 && percent < 101);
    bar->low = entry->percent.low;
    bar->high = entry->percent.high;
    bar->note = arena_format(plot->arena, "%s %s%s", format_percent(percent, decimals).text,
                             LIMIT_NAMES[entry->peak->limit], entry->warnings.count > 0 ? "*" : "");
}

/* Failed cases come first, and those without a percentage last. */
static double sort_key(const struct bar *bar)
{
    return !isnan(bar->value)                         ? bar->value
           : bar->note == STATUS_NAMES[STATUS_FAILED] ? -1
                                                      : INFINITY;
}

static int worst_first(const void *left, const void *right)
{
    return (sort_key(left) > sort_key(right)) - (sort_key(left) < sort_key(right));
}

static bool draw_cases(const struct plot_context *plot, const char *name, struct error *error)
{
    struct bars bars = PERCENT_BARS;
    FOR_EACH_POINTER (const struct entry, entry, plot->entries)
        add_case(plot, &bars, entry);
    struct figure_texts texts = {
        .name = name,
        .heading = "Each case's percent of peak, and the limit that sets the peak",
        .note = "Whiskers give the spread of the launches. A * marks a case with a warning."};
    if (bars.count > MAX_BARS) {
        qsort(bars.items, (size_t)bars.count, sizeof *bars.items, worst_first);
        texts.note = arena_format(plot->arena, "%s The lowest %d of %lld cases are shown.",
                                  texts.note, MAX_BARS, (long long)bars.count);
    }
    const bool good = bars_draw(&bars, plot, texts, error);
    arena_drop(plot->arena, bars.items);
    return good;
}

static void add_standing(const struct plot_context *plot, struct bars *bars,
                         const struct standing *it)
{
    const struct entry *const entry = it->highest;
    const bool is_measured = entry->basis == BASIS_MEASURED;
    const char *const label = arena_format(
        plot->arena, "%s%s%s (%lld)", entry_after_run(plot->arena, entry, case_title(&entry->spec)),
        is_measured ? "" : ", ", is_measured ? "" : BASIS_NAMES[entry->basis],
        (long long)it->count);
    struct bar *const bar = bars_add(plot->arena, bars, label, it->median_percent);
    bar->low = it->lowest->percent.median;
    bar->high = it->highest->percent.median;
    bar->series = entry_series(plot->catalog, entry);
    bar->basis = entry->basis;
    bar->note = arena_text(plot->arena, format_percent(bar->value, bar->value < 10).text);
}

static bool draw_benchmarks(const struct plot_context *plot, struct error *error)
{
    struct arena *const arena = plot->arena;
    struct bars bars = PERCENT_BARS;
    bars.aligns_notes = true;
    const struct standings standings = standings_of(arena, plot->entries);
    FOR_EACH (const struct standing, it, standings)
        add_standing(plot, &bars, it);
    int left_out = 0;
    int unstable = 0;
    FOR_EACH_POINTER (const struct entry, entry, plot->entries) {
        left_out += entry->peak == NULL;
        unstable += entry->unstable;
    }
    struct texts sentences = {0};
    texts_add(arena, &sentences,
              "A bar and its percentage are the median of the benchmark's cases, whose number is "
              "in brackets. Whiskers reach from the lowest case to the highest, or to %d%%.",
              MAX_DRAWN_PERCENT);
    if (unstable > 0)
        texts_add(arena, &sentences, "Unstable cases among them: %d.", unstable);
    if (left_out > 0)
        texts_add(arena, &sentences,
                  "Cases left out, as they failed, were skipped or have no peak: %d.", left_out);
    const struct figure_texts texts = {.name = "overview",
                                       .heading = "Percent of peak by benchmark",
                                       .note = texts_join(arena, sentences, " ")};
    return bars_draw(&bars, plot, texts, error);
}

/* A paper has the tables for the single cases, and no room for a bar each. */
bool figure_overview(const struct plot_context *plot, struct error *error)
{
    if (entries_where(plot->arena, plot->entries, entry_is_forecast).count > 0 &&
        entries_where(plot->arena, plot->entries, entry_has_peak).count == 0)
        return true;
    if (plot->entries.count <= MAX_CASES_AT_A_GLANCE)
        return draw_cases(plot, "overview", error);
    return draw_benchmarks(plot, error) &&
           (!plot->style->headings || draw_cases(plot, "overview-cases", error));
}

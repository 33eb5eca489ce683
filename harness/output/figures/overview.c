/* Percent of peak at a glance: a bar for each case of a small run, or for each benchmark. */
#include "harness/output/figures/kinds.h"

#include "common/memory.h"
#include "harness/output/entries.h"
#include "harness/output/figures/bars.h"
#include "harness/output/standings.h"
#include "harness/records/stability.h"

#include <math.h>
#include <stdlib.h>

#define MAX_CASES_AT_A_GLANCE 12
#define MAX_DRAWN_PERCENT 110

static const struct bars PERCENT_BARS = {
    .axis_label = "percent of peak", .threshold = 100, .max_value = MAX_DRAWN_PERCENT};

static int decimals_for(double percent)
{
    return percent < 10 || (percent > 98 && percent < 101);
}

static void add_case(struct bars *bars, const struct catalog *catalog, const json_t *entry)
{
    const bool has_percent = entry_is_set(entry, "percent_of_peak");
    const double percent = has_percent ? entry_number(entry, "percent_of_peak") : NAN;
    struct bar *const bar = bars_add_entry(bars, catalog, entry, percent);
    snprintf(bar->note, sizeof bar->note, "%s",
             entry_is_ok(entry) ? "no peak" : entry_text(entry, "status"));
    if (!has_percent)
        return;
    bar->low = entry_number(entry, "percent_spread.low");
    bar->high = entry_number(entry, "percent_spread.high");
    snprintf(bar->note, sizeof bar->note, "%.*f%% %s%s", decimals_for(percent), percent,
             entry_text(entry, "peak.limit"),
             json_array_size(entry_get(entry, "warnings")) > 0 ? "*" : "");
}

/* Failed cases come first, and those without a percentage last. */
static double sort_key(const struct bar *bar)
{
    return !isnan(bar->value) ? bar->value : bar->note[0] == 'f' ? -1 : INFINITY;
}

static int worst_first(const void *left, const void *right)
{
    return (sort_key(left) > sort_key(right)) - (sort_key(left) < sort_key(right));
}

static bool draw_cases(const struct plot_context *plot, const char *name, struct error *error)
{
    struct bars bars = PERCENT_BARS;
    for (size_t i = 0; i < json_array_size(plot->entries); i++)
        add_case(&bars, plot->catalog, json_array_get(plot->entries, i));
    char note[256];
    const int length =
        snprintf(note, sizeof note,
                 "Whiskers give the spread of the launches. A * marks a case with a warning.");
    if (bars.count > MAX_BARS) {
        qsort(bars.items, (size_t)bars.count, sizeof *bars.items, worst_first);
        snprintf(note + length, sizeof note - (size_t)length,
                 " The lowest %d of %lld cases are shown.", MAX_BARS, (long long)bars.count);
    }
    return bars_draw(&bars, plot,
                     (struct figure_texts){
                         .name = name,
                         .heading = "Each case's percent of peak, and the limit that sets the peak",
                         .note = note},
                     error);
}

static void add_standing(struct bars *bars, const struct catalog *catalog,
                         const struct standing *it)
{
    const json_t *const entry = it->highest;
    const char *const run = entry_text(entry, "run");
    const bool is_measured = entry_is(entry, "basis", "measured");
    struct bar *const bar =
        bars_add(bars,
                 text_format("%s%s%s%s%s (%zu)", run, *run != '\0' ? ": " : "",
                             entry_text(entry, "benchmark"), is_measured ? "" : ", ",
                             is_measured ? "" : entry_text(entry, "basis"), it->count),
                 it->median_percent);
    bar->low = entry_number(it->lowest, "percent_of_peak");
    bar->high = entry_number(it->highest, "percent_of_peak");
    bar->series = entry_series(catalog, entry);
    bar->basis = basis_named(entry_text(entry, "basis"));
    snprintf(bar->note, sizeof bar->note, "%.*f%%", bar->value < 10, bar->value);
}

static bool draw_benchmarks(const struct plot_context *plot, struct error *error)
{
    struct bars bars = PERCENT_BARS;
    bars.aligns_notes = true;
    struct standing *const standings = standings_of(plot->entries);
    for (const struct standing *it = standings; it->count > 0; it++)
        add_standing(&bars, plot->catalog, it);
    free(standings);
    size_t left_out = 0;
    size_t unstable = 0;
    for (size_t i = 0; i < json_array_size(plot->entries); i++) {
        left_out += !entry_is_set(json_array_get(plot->entries, i), "percent_of_peak");
        unstable += entry_is_unstable(json_array_get(plot->entries, i));
    }
    json_t *const sentences = json_array();
    texts_add_once(sentences,
                   "A bar and its percentage are the median of the benchmark's cases, whose number "
                   "is in brackets. "
                   "Whiskers reach from the lowest case to the highest, or to %d%%.",
                   MAX_DRAWN_PERCENT);
    if (unstable > 0)
        texts_add_once(sentences, "Unstable cases among them: %zu.", unstable);
    if (left_out > 0)
        texts_add_once(sentences,
                       "Cases left out, as they failed, were skipped or have no peak: %zu.",
                       left_out);
    char *const note = text_join(sentences, " ");
    const bool good =
        bars_draw(&bars, plot,
                  (struct figure_texts){
                      .name = "overview", .heading = "Percent of peak by benchmark", .note = note},
                  error);
    free(note);
    json_decref(sentences);
    return good;
}

/* A paper has the tables for the single cases, and no room for a bar each. */
bool figure_overview(const struct plot_context *plot, struct error *error)
{
    if (json_array_size(plot->entries) <= MAX_CASES_AT_A_GLANCE)
        return draw_cases(plot, "overview", error);
    return draw_benchmarks(plot, error) &&
           (!plot->style->headings || draw_cases(plot, "overview-cases", error));
}

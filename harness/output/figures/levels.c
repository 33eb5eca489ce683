/* Where the time goes, level by level, in a benchmark's largest case on its most ranks: one that
 * was measured, and one that was not. */
#include "harness/output/figures/kinds.h"

#include "common/memory.h"
#include "harness/output/figures/curves.h"
#include "harness/output/figures/lines.h"
#include "harness/output/wording.h"
#include "harness/records/stability.h"

#include <stdlib.h>

static bool is_larger(const struct benchmark *benchmark, const json_t *entry, const json_t *other)
{
    const double more_ranks =
        entry_number(entry, "params.ranks") - entry_number(other, "params.ranks");
    return more_ranks != 0 ? more_ranks > 0
                           : benchmark->size(entry_get(entry, "params")) >
                                 benchmark->size(entry_get(other, "params"));
}

static void add_phase(struct chart *chart, const json_t *entry, const char *title, const char *key)
{
    struct curve *const curve = chart_add(chart, title, STROKE_DATA, chart->count);
    curve->basis = basis_named(entry_text(entry, "basis"));
    size_t index = 0;
    const json_t *level = NULL;
    json_array_foreach (entry_get(entry, "breakdown"), index, level) {
        if (entry_number(level, key) > 0)
            curve_add(curve, point_at((double)index, entry_number(level, key)));
    }
}

static char *note_of(const json_t *entry)
{
    json_t *const counts = json_array();
    size_t index = 0;
    const json_t *level = NULL;
    json_array_foreach (entry_get(entry, "breakdown"), index, level)
        json_array_append_new(counts, json_sprintf("%.0f", entry_number(level, "messages")));
    char *const list = text_join(counts, ", ");
    char *const note = text_format("Times are means over the ranks, of which there are %.0f. From "
                                   "level 0 on, the levels send %s messages.%s",
                                   entry_number(entry, "params.ranks"), list,
                                   entry_is_unstable(entry) ? " The case is unstable." : "");
    free(list);
    json_decref(counts);
    return note;
}

static bool draw(const struct plot_context *plot, const struct benchmark *benchmark,
                 const json_t *entry, int page, struct error *error)
{
    struct chart chart = {.x = {.label = "level (0 is the finest)", .scale = SCALE_STEPS},
                          .y = {.label = "time", .unit = "s", .scale = SCALE_LOGARITHMIC}};
    add_phase(&chart, entry, "computing", "compute_seconds");
    add_phase(&chart, entry, "exchanging", "exchange_seconds");
    add_phase(&chart, entry, "waiting", "wait_seconds");
    char *const title = wording_of_entry(plot->catalog, entry);
    char *const heading = text_format("Time by level: %s", title);
    char *const note = note_of(entry);
    char *const stem = text_format("%s-levels", benchmark->name);
    char *const name = page_name(stem, page);
    const bool good = chart_draw(
        &chart, plot, (struct figure_texts){.name = name, .heading = heading, .note = note}, error);
    free(name);
    free(stem);
    free(note);
    free(heading);
    free(title);
    return good;
}

bool figure_levels(const struct plot_context *plot, const struct benchmark *benchmark,
                   struct error *error)
{
    json_t *const entries = entries_with(plot->entries, benchmark, "breakdown", NULL);
    const json_t *largest[2] = {NULL};
    size_t index = 0;
    const json_t *entry = NULL;
    json_array_foreach (entries, index, entry) {
        const json_t **const kept = &largest[!entry_is(entry, "basis", "measured")];
        if (json_array_size(entry_get(entry, "breakdown")) > 1 &&
            (*kept == NULL || is_larger(benchmark, entry, *kept)))
            *kept = entry;
    }
    const bool good =
        (largest[0] == NULL || draw(plot, benchmark, largest[0], 0, error)) &&
        (largest[1] == NULL || draw(plot, benchmark, largest[1], largest[0] != NULL, error));
    json_decref(entries);
    return good;
}

/* Where the time goes, level by level, in a benchmark's largest case on its most ranks: one that
 * was measured, and one that was not. */
#include "harness/output/figures/kinds.h"

#include "common/memory.h"
#include "harness/output/figures/curves.h"
#include "harness/output/figures/lines.h"

#include <math.h>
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
        struct point point = point_at((double)index, entry_number(level, key));
        const double messages = entry_number(level, "messages");
        const int power = (messages >= 995) + (messages >= 995e3);
        snprintf(point.tick, sizeof point.tick, "%zu\n%.3g%.*s", index, messages / pow(1000, power),
                 power > 0, &" kM"[power]);
        if (point.y > 0)
            curve_add(curve, point);
    }
}

static bool draw(const struct plot_context *plot, const struct benchmark *benchmark,
                 const json_t *largest, int page, struct error *error)
{
    char *const title = entry_title(largest);
    char *const note =
        text_format("%s, on %.0f ranks (%s)", title, entry_number(largest, "params.ranks"),
                    entry_text(largest, "basis"));
    struct chart chart = {{"level (0 is the finest), and its messages", NULL, SCALE_STEPS},
                          {"mean of the ranks", "s", SCALE_LOGARITHMIC},
                          .note = note};
    add_phase(&chart, largest, "computing", "compute_seconds");
    add_phase(&chart, largest, "exchanging", "exchange_seconds");
    add_phase(&chart, largest, "waiting", "wait_seconds");
    char *const stem = text_format("%s-levels", benchmark->name);
    char *const name = page_name(stem, page);
    const bool good = chart_draw(&chart, plot, name, "Time by level", error);
    free(name);
    free(stem);
    free(note);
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

/* Where the time goes, level by level, in a benchmark's largest case on its most ranks: one that
 * was measured, and one that was not. */
#include "harness/output/figures/figures.h"

#include "harness/output/figures/curves.h"
#include "harness/output/wording.h"

static bool is_larger(const struct benchmark *benchmark, const struct params *one,
                      const struct params *other)
{
    return one->ranks != other->ranks
               ? one->ranks > other->ranks
               : benchmark_size(benchmark, one) > benchmark_size(benchmark, other);
}

static bool draw(const struct plot_context *plot, const struct entry *entry, int page,
                 struct error *error)
{
    static const char *const PHASES[] = {"computing", "exchanging", "waiting"};
    struct arena *const arena = plot->arena;
    struct chart chart = {.x = {.label = "level (0 is the finest)", .scale = SCALE_STEPS},
                          .y = {.label = "time", .unit = "s", .scale = SCALE_LOGARITHMIC}};
    for (int phase = 0; phase < 3; phase++) {
        struct curve *const curve = chart_add(arena, &chart, PHASES[phase], STROKE_DATA, phase);
        curve->basis = entry->basis;
        FOR_EACH (const struct level_times, level, entry->breakdown) {
            const double seconds[] = {level->compute_seconds, level->exchange_seconds,
                                      level->wait_seconds};
            if (seconds[phase] > 0)
                curve_add(arena, curve,
                          point_at((double)(level - entry->breakdown.items), seconds[phase]));
        }
    }
    struct texts counts = {0};
    FOR_EACH (const struct level_times, level, entry->breakdown)
        texts_add(arena, &counts, "%lld", (long long)level->messages);
    const struct figure_texts texts = {
        .name = page_name(arena, arena_format(arena, "%s-levels", entry->spec.benchmark), page),
        .heading =
            arena_format(arena, "Time by level: %s", wording_of_entry(arena, plot->catalog, entry)),
        .note = arena_format(arena,
                             "Times are means over the ranks, of which there are %lld. From "
                             "level 0 on, the levels send %s messages.%s",
                             (long long)entry->spec.params.ranks, texts_join(arena, counts, ", "),
                             entry->unstable ? " The case is unstable." : "")};
    return chart_draw(&chart, plot, texts, error);
}

bool figure_levels(const struct plot_context *plot, const struct benchmark *benchmark,
                   struct error *error)
{
    const struct entries entries = entries_measured(plot->arena, plot->entries, benchmark);
    const struct entry *largest[2] = {NULL};
    FOR_EACH_POINTER (const struct entry, entry, entries) {
        const struct entry **const kept = &largest[entry->basis != BASIS_MEASURED];
        if (entry->breakdown.count > 1 &&
            (*kept == NULL || is_larger(benchmark, &entry->spec.params, &(*kept)->spec.params)))
            *kept = entry;
    }
    return (largest[0] == NULL || draw(plot, largest[0], 0, error)) &&
           (largest[1] == NULL || draw(plot, largest[1], largest[0] != NULL, error));
}

#include "benchmarks/bridge/bridge.h"

#include "benchmarks/findings.h"
#include "common/numbers.h"
#include "harness/output/figures/curves.h"

#include <math.h>

/* details.legs, as rates. */
struct legs {
    double near, far;
};
static const struct codec_field LEGS_FIELDS[] = {
    {FIELD(struct legs, near)}, {FIELD(struct legs, far)}, {0}};
static const struct codec LEGS_CODEC = STRUCT_CODEC(struct legs, LEGS_FIELDS);

static bool has_legs(const struct entry *entry)
{
    struct arena scratch = {0};
    const bool found = detail_read(&scratch, entry, "legs", &LEGS_CODEC, &(struct legs){0});
    arena_release(&scratch);
    return found;
}

static void fill(struct chart *chart, const struct curve_source *source, struct entries entries)
{
    struct arena *const arena = source->arena;
    chart_add(arena, chart, "through the gateway", STROKE_DATA, 0);
    chart_add(arena, chart, "near leg alone", STROKE_DATA, 1);
    chart_add(arena, chart, "far leg alone", STROKE_DATA, 2);
    chart_add(arena, chart, "99% of the slower leg", STROKE_GUIDE, 0);
    FOR_EACH_POINTER (const struct entry, entry, entries) {
        struct legs legs = {0};
        detail_read(arena, entry, "legs", &LEGS_CODEC, &legs);
        struct point points[] = {curves_rate_point(source, entry),
                                 curves_point(source, entry, legs.near),
                                 curves_point(source, entry, legs.far),
                                 curves_point(source, entry, 0.99 * fmin(legs.near, legs.far))};
        for (size_t i = 0; i < COUNT_OF(points); i++) {
            points[i].is_unstable &= i == 0;
            chart->curves.items[i].basis = entry->basis;
            curve_add(arena, &chart->curves.items[i], points[i]);
        }
    }
}

bool legs_figure_draw(const struct plot_context *plot, const struct benchmark *benchmark,
                      struct error *error)
{
    struct curve_source source = curves_of(plot, benchmark);
    source.entries = entries_where(plot->arena, source.entries, has_legs);
    const struct entry_groups paths = curves_group(&source, NULL, false);
    int page = 0;
    FOR_EACH (const struct entry_group, path, paths) {
        if (page == MAX_PAGES || path->entries.count < 2)
            continue;
        struct chart chart = {.x = curves_x_axis(&source), .y = {.label = "rate", .unit = "B/s"}};
        fill(&chart, &source, path->entries);
        const struct figure_texts texts = {
            .name = page_name(plot->arena, "bridge-legs", page++),
            .heading = arena_format(plot->arena,
                                    "The path through a gateway, and each of its legs alone%s%s",
                                    *path->name != '\0' ? ": " : "", path->name)};
        if (!chart_draw(&chart, plot, texts, error))
            return false;
    }
    return true;
}

/* Rate against ranks, with the ideal line from each curve's first point. */
#include "harness/output/figures/figures.h"

#include "harness/output/figures/curves.h"

static void add_curve(struct chart *chart, const struct curve_source *source,
                      const struct entry_group *group)
{
    struct arena *const arena = source->arena;
    struct curve *curve =
        chart_add(arena, chart, *group->name != '\0' ? group->name : source->benchmark->name,
                  STROKE_DATA, (int)chart->curves.count / 2);
    curve->basis = group->entries.items[0]->basis;
    struct point first = {0};
    double last = 0;
    FOR_EACH_POINTER (const struct entry, entry, group->entries) {
        const struct point point = curves_rate_point(source, entry);
        first = curve->points.count == 0 || point.x < first.x ? point : first;
        last = point.x > last ? point.x : last;
        curve_add(arena, curve, point);
    }
    curve = chart_add(arena, chart, chart->curves.count == 1 ? "ideal" : "", STROKE_GUIDE, 0);
    curve_add(arena, curve, point_at(first.x, first.y));
    curve_add(arena, curve, point_at(last, first.y * last / first.x));
}

static bool draw_unit(const struct plot_context *plot, const struct curve_source *source, int *page,
                      struct error *error)
{
    const struct entry_groups curves = curves_group(source, NULL, false);
    const char *const unit = source->entries.items[0]->rate.unit;
    const char *const stem = arena_format(plot->arena, "%s-scaling", source->benchmark->name);
    struct figure_texts texts = {
        .heading = arena_format(plot->arena, "Scaling of %s", source->benchmark->name),
        .note = "An ideal line is proportional from its curve's first point."};
    bool good = true;
    for (int64_t next = 0; good && next < curves.count && *page < MAX_PAGES;) {
        struct chart chart = {.x = curves_x_axis(source),
                              .y = {.label = "rate", .unit = unit, .scale = SCALE_LOGARITHMIC}};
        for (; next < curves.count && chart.curves.count / 2 < MAX_SERIES; next++) {
            if (curves_has_extent(source, curves.items[next].entries))
                add_curve(&chart, source, &curves.items[next]);
        }
        texts.name = page_name(plot->arena, stem, *page);
        *page += chart.curves.count > 0;
        good = chart_draw(&chart, plot, texts, error);
    }
    return good;
}

bool figure_scaling(const struct plot_context *plot, const struct benchmark *benchmark,
                    struct error *error)
{
    struct curve_source source = curves_of(plot, benchmark);
    source.x = view_has_x(&plot->view, "nodes") ? "nodes" : "ranks";
    struct entry_groups groups = {0}; /* a model's thousands of nodes need their own axis */
    FOR_EACH_POINTER (const struct entry, entry, source.entries) {
        char name[96];
        snprintf(name, sizeof name, "%s %d", entry->rate.unit, entry->basis == BASIS_MEASURED);
        entry_groups_add(plot->arena, &groups, name, entry);
    }
    int page = 0;
    FOR_EACH (const struct entry_group, group, groups) {
        source.entries = group->entries;
        if (!draw_unit(plot, &source, &page, error))
            return false;
    }
    return true;
}

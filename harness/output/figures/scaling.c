/* Rate against ranks, with the ideal line from each curve's first point. */
#include "harness/output/figures/kinds.h"

#include "common/memory.h"
#include "harness/output/figures/curves.h"
#include "harness/output/figures/lines.h"

#include <stdlib.h>
#include <string.h>

static void add_curve(struct chart *chart, const struct curve_source *source, const char *title,
                      const json_t *entries)
{
    struct curve *curve = chart_add(chart, title, STROKE_DATA, chart->count / 2);
    curve->basis = basis_named(entry_text(json_array_get(entries, 0), "basis"));
    struct point first = {0};
    double last = 0;
    size_t index = 0;
    const json_t *entry = NULL;
    json_array_foreach (entries, index, entry) {
        const struct point point = curves_rate_point(source, entry);
        first = index == 0 || point.x < first.x ? point : first;
        last = point.x > last ? point.x : last;
        curve_add(curve, point);
    }
    curve = chart_add(chart, chart->count == 1 ? "ideal" : "", STROKE_GUIDE, 0);
    curve_add(curve, point_at(first.x, first.y));
    curve_add(curve, point_at(last, first.y * last / first.x));
}

static bool draw_unit(const struct plot_context *plot, const struct curve_source *source,
                      const char *unit, int *page, struct error *error)
{
    json_t *const curves = curves_group(source, NULL, false);
    char *const stem = text_format("%s-scaling", source->benchmark->name);
    char *const heading = text_format("Scaling of %s", source->benchmark->name);
    bool good = true;
    for (void *place = json_object_iter(curves); good && place != NULL && *page < MAX_PAGES;) {
        struct chart chart = {.x = curves_x_axis(source),
                              .y = {.label = "rate", .unit = unit, .scale = SCALE_LOGARITHMIC}};
        for (; place != NULL && chart.count < 2 * MAX_SERIES;
             place = json_object_iter_next(curves, place)) {
            const char *const title = json_object_iter_key(place);
            if (curves_has_extent(source, json_object_iter_value(place)))
                add_curve(&chart, source, *title != '\0' ? title : source->benchmark->name,
                          json_object_iter_value(place));
        }
        char *const name = page_name(stem, *page);
        *page += chart.count > 0;
        good =
            chart_draw(&chart, plot,
                       (struct figure_texts){
                           .name = name,
                           .heading = heading,
                           .note = "An ideal line is proportional from its curve's first point."},
                       error);
        free(name);
    }
    free(heading);
    free(stem);
    json_decref(curves);
    return good;
}

bool figure_scaling(const struct plot_context *plot, const struct benchmark *benchmark,
                    struct error *error)
{
    const bool by_nodes = plot->view.x != NULL && strcmp(plot->view.x, "nodes") == 0;
    json_t *const entries = entries_with(plot->entries, benchmark, "rate", NULL);
    json_t *const groups = json_object(); /* a model's thousands of nodes need their own axis */
    size_t index = 0;
    const json_t *entry = NULL;
    json_array_foreach (entries, index, entry) {
        char name[96];
        snprintf(name, sizeof name, "%s %d", entry_text(entry, "rate.unit"),
                 entry_is(entry, "basis", "measured"));
        group_add(groups, name, entry);
    }
    bool good = true;
    int page = 0;
    const char *name = NULL;
    json_object_foreach (groups, name, entry)
        good = good && draw_unit(plot,
                                 &(struct curve_source){.benchmark = benchmark,
                                                        .entries = entry,
                                                        .x = by_nodes ? "nodes" : "ranks"},
                                 entry_text(json_array_get(entry, 0), "rate.unit"), &page, error);
    json_decref(groups);
    json_decref(entries);
    return good;
}

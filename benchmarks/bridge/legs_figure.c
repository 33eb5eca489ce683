#include "benchmarks/bridge/legs_figure.h"

#include "common/memory.h"
#include "harness/output/figures/curves.h"
#include "harness/output/figures/lines.h"

#include <math.h>
#include <stdlib.h>

static void fill(struct chart *chart, const struct curve_source *source, const json_t *entries)
{
    chart_add(chart, "through the gateway", STROKE_DATA, 0);
    chart_add(chart, "near leg alone", STROKE_DATA, 1);
    chart_add(chart, "far leg alone", STROKE_DATA, 2);
    chart_add(chart, "99% of the slower leg", STROKE_GUIDE, 0);
    size_t index = 0;
    const json_t *entry = NULL;
    json_array_foreach (entries, index, entry) {
        const double near = entry_number(entry, "details.legs.near");
        const double far = entry_number(entry, "details.legs.far");
        const double values[] = {entry_number(entry, "rate.value"), near, far,
                                 0.99 * fmin(near, far)};
        for (int i = 0; i < chart->count; i++) {
            struct point point = curves_point(source, entry, values[i]);
            point.low = i == 0 ? entry_number(entry, "rate.low") : point.y;
            point.high = i == 0 ? entry_number(entry, "rate.high") : point.y;
            point.is_unstable &= i == 0;
            chart->curves[i].basis = basis_named(entry_text(entry, "basis"));
            curve_add(&chart->curves[i], point);
        }
    }
}

bool legs_figure_draw(const struct plot_context *plot, const struct benchmark *benchmark,
                      struct error *error)
{
    json_t *const entries = entries_with(plot->entries, benchmark, "details.legs", NULL);
    const struct curve_source source = {.benchmark = benchmark, .entries = entries};
    json_t *const paths = curves_group(&source, NULL, false);
    char *const name = text_format("%s-legs", benchmark->name);
    bool good = true;
    int page = 0;
    const char *title = NULL;
    const json_t *path = NULL;
    json_object_foreach (paths, title, path) {
        if (!good || page == MAX_PAGES || json_array_size(path) < 2)
            continue;
        struct chart chart = {.x = curves_x_axis(&source), .y = {.label = "rate", .unit = "B/s"}};
        fill(&chart, &source, path);
        char *const numbered = page_name(name, page++);
        char *const heading =
            text_format("The path through a gateway, and each of its legs alone%s%s",
                        *title != '\0' ? ": " : "", title);
        good = chart_draw(&chart, plot, (struct figure_texts){.name = numbered, .heading = heading},
                          error);
        free(heading);
        free(numbered);
    }
    free(name);
    json_decref(paths);
    json_decref(entries);
    return good;
}

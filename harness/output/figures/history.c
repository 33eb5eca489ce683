#include "harness/output/figures/history.h"

#include <math.h>

#define MIN_RUNS 3
#define CASES_ON_A_PAGE (MAX_SERIES / 2)

struct text_index history_places(const struct plot_context *plot)
{
    struct text_index places = {0};
    FOR_EACH (const struct history_run, run, plot->history->runs)
        index_add(plot->arena, &places, run->folder);
    return places;
}

struct entries history_entries(const struct plot_context *plot)
{
    struct text_index recurring = {0};
    FOR_EACH (const struct case_history, item, plot->history->cases) {
        int times = 0;
        FOR_EACH (const double, seconds, item->seconds)
            times += isfinite(*seconds) != 0;
        if (times >= MIN_RUNS)
            index_add(plot->arena, &recurring, item->id);
    }
    struct entries entries = {0};
    FOR_EACH_POINTER (const struct entry, entry, plot->entries) {
        if (index_find(&recurring, entry->spec.id) >= 0)
            APPEND(plot->arena, &entries, entry);
    }
    return entries;
}

/* A step is an upright line between the last point before it and the first after it. */
static void mark_steps(struct arena *arena, struct chart *chart, struct points points,
                       struct steps steps, const char **title)
{
    FOR_EACH (const struct step, step, steps) {
        const double x = step->first_after->number - 1.5;
        const struct point *after = points.items;
        while (after < points.items + points.count - 1 && after->x < x)
            after++;
        if (after == points.items || after->x < x)
            continue;
        struct curve *const mark = chart_add(arena, chart, *title, STROKE_GUIDE, 0);
        curve_add(arena, mark, point_at(x, after[-1].y));
        curve_add(arena, mark, point_at(x, after->y));
        *title = "";
    }
}

bool history_draw_chart(struct chart *chart, const struct plot_context *plot,
                        struct figure_texts texts, struct error *error)
{
    const struct curves curves = chart->curves; /* without the marks that are added */
    const char *title = "step";
    FOR_EACH (const struct curve, curve, curves) {
        points_sort(curve->points);
        FOR_EACH (const struct case_history, item, plot->history->cases) {
            if (curve->stroke == STROKE_DATA && curve->points.count > 0 &&
                strcmp(item->id, curve->points.items[0].id) == 0)
                mark_steps(plot->arena, chart, curve->points, item->steps, &title);
        }
    }
    return chart_draw(chart, plot, texts, error);
}

/* Each time is divided by the case's first level, so that all cases fit one axis. */
static void add_case(const struct plot_context *plot, struct chart *chart,
                     const struct case_history *item)
{
    struct numbers measured = {0};
    FOR_EACH (const double, seconds, item->seconds) {
        if (isfinite(*seconds))
            APPEND(plot->arena, &measured, *seconds);
    }
    if (measured.count == 0)
        return;
    struct curve *const curve =
        chart_add(plot->arena, chart, item->label, STROKE_DATA, (int)chart->curves.count);
    const double level = item->steps.count > 0 ? item->steps.items[0].seconds_before
                                               : spread_of_list(measured).median;
    for (int64_t run = 0; run < item->seconds.count; run++) {
        struct point point = point_at((double)run, item->seconds.items[run] / level);
        point.id = item->id;
        point.tick = basename(plot->history->runs.items[run].folder);
        if (isfinite(point.y))
            curve_add(plot->arena, curve, point);
    }
}

bool history_draw(const struct plot_context *plot, const struct history *history,
                  struct error *error)
{
    struct arena arena = {0};
    const struct plot_context own = {
        .arena = &arena, .history = history, .style = plot->style, .folder = plot->folder};
    const bool shows_all = history_stepped(history) == 0;
    struct figure_texts texts = {.heading = shows_all ? "History: no case stepped"
                                                      : "History of the cases that stepped"};
    bool good = true;
    int64_t next = 0;
    for (int page = 0; good && next < history->cases.count && page < MAX_PAGES; page++) {
        struct chart chart = {.x = {.label = "run", .scale = SCALE_STEPS},
                              .y = {.label = "time over the first level"}};
        for (; chart.curves.count < CASES_ON_A_PAGE && next < history->cases.count; next++) {
            if (shows_all || history->cases.items[next].steps.count > 0)
                add_case(&own, &chart, &history->cases.items[next]);
        }
        texts.name = page_name(&arena, "history", page);
        good = chart.curves.count == 0 || history_draw_chart(&chart, &own, texts, error);
    }
    arena_release(&arena);
    return good;
}

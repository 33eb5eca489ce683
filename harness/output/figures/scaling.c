/* The figures of scaling: the speed-up of strong studies and the efficiency of weak ones, each with
 * one ideal line. Other cases get their rate against the ranks, with no ideal. */
#include "harness/output/figures/figures.h"

#include "common/numbers.h"
#include "harness/output/figures/curves.h"
#include "harness/output/study_table.h"
#include "harness/output/wording.h"

/* One figure, which may take several pages. */
struct drawing {
    const struct plot_context *plot;
    struct curve_source source;
    bool is_main; /* it is the figure NAME, and follows the user's y, title and axes */
    int pages;
};

/* Studies that can share an ideal line. */
struct family {
    const char *x;
    struct shown_studies studies;
    struct entries bases;
};

bool figure_scaling_is_main(const struct view *view)
{
    return view_shows_scaling(view) &&
           (view->x == NULL || texts_find(TEXTS("ranks", "threads", "nodes"), view->x) >= 0);
}

static enum y_quantity usual_y(const struct study *study)
{
    return study->kind == SCALING_STRONG ? Y_SPEEDUP : Y_EFFICIENCY;
}

/* The nodes can stand for the ranks only where each has equally many. */
static const char *x_of_study(const struct view *view, const struct shown_study *it)
{
    const struct params *const base = &it->study->base->spec.params;
    bool is_even = view_has_x(view, "nodes") && it->study->axis == ALONG_RANKS && base->nodes > 0;
    FOR_EACH_POINTER (const struct entry, entry, it->entries)
        is_even &= entry->spec.params.ranks * base->nodes == base->ranks * entry->spec.params.nodes;
    return is_even ? "nodes" : study_key(it->study);
}

static int64_t ranks_on_a_node(const struct entry *entry)
{
    const int64_t nodes = larger(1, entry->spec.params.nodes);
    return (entry->spec.params.ranks + nodes - 1) / nodes;
}

/* Where equally many ranks ran on different numbers of nodes, a study has several curves. */
static struct entry_groups curves_of_study(struct arena *arena, const struct shown_study *it)
{
    struct entry_groups whole = {0};
    struct entry_groups by_nodes = {0};
    struct entry_groups by_density = {0};
    bool has_twins = false;
    for (int64_t i = 0; i < it->entries.count; i++) {
        const struct entry *const entry = it->entries.items[i];
        const long long nodes = entry->spec.params.nodes;
        has_twins |= i > 0 && study_count(it->study->axis, entry) ==
                                  study_count(it->study->axis, it->entries.items[i - 1]);
        entry_groups_add(arena, &whole, "", entry);
        entry_groups_add(arena, &by_nodes,
                         arena_format(arena, "%lld node%s", nodes, nodes > 1 ? "s" : ""), entry);
        entry_groups_add(arena, &by_density,
                         arena_format(arena, "%lld a node", (long long)ranks_on_a_node(entry)),
                         entry);
    }
    return !has_twins ? whole : by_nodes.count < by_density.count ? by_nodes : by_density;
}

/* A study is named by what tells its base from those of the others. */
static struct texts titles_of(const struct drawing *drawing, const struct family *family)
{
    struct arena *const arena = drawing->plot->arena;
    struct curve_source source = drawing->source;
    source.entries = family->bases;
    const struct entry_groups groups = curves_group(&source, NULL, false);
    struct texts titles = {0};
    FOR_EACH_POINTER (const struct entry, base, family->bases) {
        const char *title = "";
        FOR_EACH (const struct entry_group, group, groups) {
            FOR_EACH_POINTER (const struct entry, entry, group->entries)
                title = entry == base ? group->name : title;
        }
        APPEND(arena, &titles, *title != '\0' ? title : case_title(&base->spec));
    }
    return titles;
}

static void add_study(struct chart *chart, const struct drawing *drawing,
                      const struct shown_study *it, enum y_quantity y, const char *title)
{
    struct arena *const arena = drawing->plot->arena;
    const struct entry_groups parts = curves_of_study(arena, it);
    FOR_EACH (const struct entry_group, part, parts) {
        struct curve *const curve =
            chart_add(arena, chart,
                      parts.count > 1 ? arena_format(arena, "%s, %s", title, part->name) : title,
                      STROKE_DATA, (int)chart->curves.count);
        curve->basis = it->study->base->basis;
        FOR_EACH_POINTER (const struct entry, entry, part->entries)
            curve_add(arena, curve,
                      y == Y_SPEEDUP ? curves_ratio_point(&drawing->source, entry,
                                                          study_speedup(it->study, entry), 1)
                                     : curves_ratio_point(&drawing->source, entry,
                                                          study_efficiency(it->study, entry), 100));
    }
}

/* It has a point at every x, so that it is right on any scale and in any range. */
static void add_ideal(struct arena *arena, struct chart *chart, enum y_quantity y)
{
    struct points all = {0};
    FOR_EACH (const struct curve, curve, chart->curves) {
        FOR_EACH (const struct point, point, curve->points)
            APPEND(arena, &all, *point);
    }
    points_sort(all);
    struct curve *const ideal = chart_add(arena, chart, "ideal", STROKE_GUIDE, 0);
    FOR_EACH (const struct point, point, all) {
        struct point own = point_at(point->x, y == Y_SPEEDUP ? point->x / all.items[0].x : 100);
        own.tick = point->tick;
        if (point == all.items || point->x > point[-1].x)
            curve_add(arena, ideal, own);
    }
}

static bool draw_page(struct drawing *drawing, struct chart *chart, struct figure_texts texts,
                      struct error *error)
{
    const struct plot_context *const plot = drawing->plot;
    const char *const stem = arena_format(plot->arena, drawing->is_main ? "%s" : "%s-scaling",
                                          drawing->source.benchmark->name);
    texts.name = page_name(plot->arena, stem, drawing->pages++);
    chart->x = curves_x_axis(&drawing->source);
    if (drawing->is_main) {
        chart->x.choice = plot->view.x_axis;
        chart->y.choice = plot->view.y_axis;
        texts.shows_heading = plot->view.title != NULL;
        texts.heading = texts.shows_heading ? plot->view.title : texts.heading;
    }
    return chart_draw(chart, plot, texts, error);
}

static bool draw_family(struct drawing *drawing, const struct family *family, struct error *error)
{
    struct arena *const arena = drawing->plot->arena;
    const struct view *const view = &drawing->plot->view;
    const struct study *const first = family->studies.items[0].study;
    const enum y_quantity y = drawing->is_main ? view->y : usual_y(first);
    drawing->source.x = family->x;
    const struct texts titles = titles_of(drawing, family);
    const struct figure_texts texts = {
        .heading = study_heading(arena, first),
        .note = arena_format(arena, "%s Whiskers join the spreads of both cases' launches.",
                             study_explanation(arena, first)),
        .shows_nothing = !drawing->is_main && figure_scaling_is_main(view) && view->y == y};
    bool good = true;
    for (int64_t next = 0; good && next < titles.count && drawing->pages < MAX_PAGES;) {
        struct chart chart = {
            .y = y == Y_SPEEDUP ? (struct axis){.label = "speed-up", .scale = SCALE_LOGARITHMIC}
                                : (struct axis){.label = "efficiency (%)"}};
        for (; next < titles.count && chart.curves.count < MAX_SERIES; next++)
            add_study(&chart, drawing, &family->studies.items[next], y, titles.items[next]);
        add_ideal(arena, &chart, y);
        /* Between two points, the ideal is straight on a linear axis too, which has more ticks. */
        if (chart.curves.items[chart.curves.count - 1].points.count == 2)
            chart.y.scale = SCALE_AUTOMATIC;
        good = draw_page(drawing, &chart, texts, error);
    }
    return good;
}

static bool draw_studies(struct drawing *drawing, struct shown_studies studies, struct error *error)
{
    struct arena *const arena = drawing->plot->arena;
    struct LIST(struct family) families = {0};
    struct text_index names = {0};
    FOR_EACH (const struct shown_study, it, studies) {
        const struct entry *const base = it->study->base;
        if (it->study->kind == SCALING_UNSAID ||
            strcmp(base->spec.benchmark, drawing->source.benchmark->name) != 0)
            continue;
        const char *const x = x_of_study(&drawing->plot->view, it);
        /* A model's thousands of nodes need their own axis. */
        const int64_t place = index_add(
            arena, &names,
            arena_format(arena, "%s %lld %d %s", x, (long long)param_integer(&base->spec.params, x),
                         base->basis == BASIS_MEASURED, study_explanation(arena, it->study)));
        if (families.count == 0 || place == families.count)
            APPEND(arena, &families, (struct family){.x = x});
        APPEND(arena, &families.items[place].studies, *it);
        APPEND(arena, &families.items[place].bases, base);
    }
    bool good = true;
    FOR_EACH (const struct family, family, families)
        good = good && draw_family(drawing, family, error);
    return good;
}

/* The source's entries have one unit, and no speed-up. */
static bool draw_rates(struct drawing *drawing, struct error *error)
{
    struct arena *const arena = drawing->plot->arena;
    struct curve_source *const source = &drawing->source;
    const struct entry *const first = source->entries.items[0];
    source->x = first->study != NULL && first->study->axis == ALONG_THREADS ? "threads"
                : view_has_x(&drawing->plot->view, "nodes")                 ? "nodes"
                                                                            : "ranks";
    const struct entry_groups curves = curves_group(source, NULL, false);
    const bool as_time = strcmp(first->rate.unit, "runs/s") == 0;
    /* Without a size, the main figure has the same curves. */
    const struct figure_texts texts = {
        .heading = arena_format(arena, "Scaling of %s", case_title(&first->spec)),
        .note = first->study != NULL ? study_explanation(arena, first->study)
                                     : "Whiskers give the spread of the launches.",
        .shows_nothing = strcmp(source->x, "threads") != 0 &&
                         benchmark_size(source->benchmark, &first->spec.params) == 0};
    bool good = true;
    for (int64_t next = 0; good && next < curves.count && drawing->pages < MAX_PAGES;) {
        struct chart chart = {
            .y = {.label = as_time ? "time" : "rate", .unit = as_time ? "s" : first->rate.unit}};
        for (; next < curves.count && chart.curves.count < MAX_SERIES; next++) {
            const struct entry_group *const group = &curves.items[next];
            if (!curves_has_extent(source, group->entries))
                continue;
            struct curve *const curve = chart_add(
                arena, &chart, *group->name != '\0' ? group->name : case_title(&first->spec),
                STROKE_DATA, (int)chart.curves.count);
            curve->basis = group->entries.items[0]->basis;
            FOR_EACH_POINTER (const struct entry, entry, group->entries) {
                const struct ratio seconds = {entry->seconds.median, entry->seconds.low,
                                              entry->seconds.high};
                curve_add(arena, curve,
                          as_time ? curves_ratio_point(source, entry, seconds, 1)
                                  : curves_rate_point(source, entry));
            }
        }
        good = chart.curves.count == 0 || draw_page(drawing, &chart, texts, error);
    }
    return good;
}

bool figure_scaling(const struct plot_context *plot, const struct benchmark *benchmark,
                    struct error *error)
{
    struct drawing drawing = {.plot = plot, .source = curves_of(plot, benchmark)};
    if (drawing.source.entries.count == 0)
        return true;
    const struct shown_studies studies = studies_of(plot->arena, plot->entries);
    struct drawing first = {.plot = plot, .source = drawing.source, .is_main = true};
    struct entry_groups others = {0};
    FOR_EACH_POINTER (const struct entry, entry, drawing.source.entries) {
        char name[96];
        snprintf(name, sizeof name, "%s %d %d", entry->rate.unit, entry->basis == BASIS_MEASURED,
                 entry->study != NULL ? (int)entry->study->axis : -1);
        if (!entry_has_speedup(entry))
            entry_groups_add(plot->arena, &others, name, entry);
    }
    bool good = (!figure_scaling_is_main(&plot->view) || draw_studies(&first, studies, error)) &&
                draw_studies(&drawing, studies, error);
    FOR_EACH (const struct entry_group, group, others) {
        drawing.source.entries = group->entries;
        good = good && draw_rates(&drawing, error);
    }
    return good;
}

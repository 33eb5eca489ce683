#include "harness/output/figures/tolerances.h"

#include "harness/output/forecast_text.h"

#include <math.h>

#define MAX_TOLERANCES_IN_WORDS 4
#define SAME_FREE_SHARE 0.002 /* closer lines would lie on each other */

static bool has_guide(const struct chart *chart, struct points points)
{
    FOR_EACH (const struct curve, curve, chart->curves) {
        bool is_same = curve->stroke == STROKE_GUIDE && curve->points.count == points.count;
        for (int64_t i = 0; is_same && i < points.count; i++)
            is_same = curve->points.items[i].x == points.items[i].x &&
                      fabs(curve->points.items[i].y / points.items[i].y - 1) < SAME_FREE_SHARE;
        if (is_same)
            return true;
    }
    return false;
}

/* Curves that come from one recording share their two guides. Only the first pair has titles. */
static void add_guides(struct chart *chart, const struct curve_source *source,
                       struct entries forecasts, bool is_first)
{
    struct arena *const arena = source->arena;
    struct points ideal = {0};
    struct points tolerated = {0};
    FOR_EACH_POINTER (const struct entry, entry, forecasts) {
        struct point point = curves_point(source, entry, entry_free_seconds(entry));
        point.is_unstable = false;
        APPEND(arena, &ideal, point);
        point.y = point.low = point.high = point.y * (1 + TOLERATED_LOSS);
        APPEND(arena, &tolerated, point);
    }
    if (has_guide(chart, ideal))
        return;
    chart_add(arena, chart, is_first ? "free network (simulated)" : "", STROKE_GUIDE, 1)->points =
        ideal;
    chart_add(arena, chart, is_first ? arena_format(arena, "%g%% more", 100 * TOLERATED_LOSS) : "",
              STROKE_GUIDE, 0)
        ->points = tolerated;
}

/* Returns whether the tolerance is that of the curve, whose points are in its entries' order. */
static bool mark_tolerance(struct curve *curve, struct entries entries, const struct tolerance *it)
{
    bool is_own = false;
    for (int64_t i = 0; i < entries.count; i++) {
        FOR_EACH_POINTER (const struct entry, member, it->sweep.entries)
            is_own |= member == entries.items[i];
        if (entries.items[i] == it->entry)
            curve->points.items[i].mark_scale = 2.2;
    }
    return is_own;
}

const char *tolerances_add_to_chart(struct chart *chart, const struct plot_context *plot,
                                    const struct curve_source *source, struct entry_groups curves)
{
    struct arena *const arena = plot->arena;
    const int64_t key = texts_find(TEXTS(LINK_KEY_NAMES[LINK_RATE], LINK_KEY_NAMES[LINK_LATENCY]),
                                   text_or_empty(source->x));
    if (key < 0)
        return NULL;
    const struct tolerances all = tolerances_of(arena, plot->entries);
    struct tolerances shown = {0};
    bool has_forecast = false;
    bool has_mark = false;
    for (int64_t i = 0; i < curves.count; i++) {
        const struct entries entries = curves.items[i].entries;
        const struct entries forecasts = entries_where(arena, entries, entry_is_forecast);
        if (forecasts.count < 2)
            continue;
        add_guides(chart, source, forecasts, !has_forecast);
        has_forecast = true;
        FOR_EACH (const struct tolerance, it, all) {
            if (it->sweep.key != key || !mark_tolerance(&chart->curves.items[i], entries, it))
                continue;
            APPEND(arena, &shown, *it);
            has_mark |= it->entry != NULL;
        }
    }
    struct texts sentences = {0};
    if (has_mark)
        texts_add(arena, &sentences, "A large mark is the slowest link that loses under %g%%.",
                  100 * TOLERATED_LOSS);
    const struct texts named = forecast_tolerance_sentences(arena, shown);
    for (int64_t i = 0; named.count <= MAX_TOLERANCES_IN_WORDS && i < named.count; i++)
        texts_add(arena, &sentences, "With %s.", named.items[i]);
    return sentences.count > 0 ? texts_join(arena, sentences, " ") : NULL;
}

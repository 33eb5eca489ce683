/* The peaks in a chart. Curves whose peaks agree get one between them. */
#include "harness/output/figures/chart.h"

#include "common/numbers.h"

#include <math.h>
#include <string.h>

#define AGREEING_RATIO 1.1

/* The first such point of a sorted curve, or NULL. */
static const struct point *point_with_x(const struct curve *curve, double x)
{
    int64_t first = 0;
    for (int64_t end = curve->points.count; first < end;) {
        const int64_t middle = (first + end) / 2;
        if (curve->points.items[middle].x < x)
            first = middle + 1;
        else
            end = middle;
    }
    return first < curve->points.count && curve->points.items[first].x == x
               ? &curve->points.items[first]
               : NULL;
}

/* Two peaks agree at a point if their intervals come within a tenth of each other. One point in
 * five may be disturbed: the merged interval then shows it. Peaks that merely cross do not agree.
 */
static bool peaks_agree(const struct curve *first, const struct curve *second)
{
    const int64_t fewer = smaller(first->points.count, second->points.count);
    int64_t agreeing = 0;
    FOR_EACH (const struct point, a, first->points) {
        const struct point *const b = point_with_x(second, a->x);
        agreeing +=
            b != NULL && a->low <= AGREEING_RATIO * b->high && b->low <= AGREEING_RATIO * a->high;
    }
    return agreeing > 0 && 5 * agreeing >= 4 * fewer && first->basis == second->basis;
}

/* The mean of the members at each x, with an interval that covers all of theirs. */
static struct points merge(struct arena *arena, struct curves members)
{
    struct points merged = {0};
    FOR_EACH (const struct curve, member, members) {
        FOR_EACH (const struct point, own, member->points) {
            struct point point = *own;
            int count = 0;
            FOR_EACH (const struct curve, other, members) {
                const struct point *const same = point_with_x(other, own->x);
                if (same == NULL)
                    continue;
                if (count == 0 && same != own)
                    break; /* this x has been merged before */
                point.y += (same->y - point.y) / ++count;
                point.low = fmin(point.low, same->low);
                point.high = fmax(point.high, same->high);
            }
            if (count > 0)
                APPEND(arena, &merged, point);
        }
    }
    return merged;
}

/* A part of their titles that all of the group have and no other curve has, such as "TCP"; or else
 * all their titles. */
static const char *name_of_group(struct arena *arena, struct curves peaks, const int *group_of,
                                 int group)
{
    for (char *rest = arena_text(arena, peaks.items[group].title); rest != NULL;) {
        const char *part = strsep(&rest, ",");
        part += *part == ' ';
        const char *const item = arena_format(arena, ", %s,", part);
        bool tells_apart = true;
        for (int i = 0; i < peaks.count; i++)
            tells_apart &= (strstr(arena_format(arena, ", %s,", peaks.items[i].title), item) !=
                            NULL) == (group_of[i] == group);
        if (tells_apart)
            return part;
    }
    struct texts titles = {0};
    for (int i = group; i < peaks.count; i++) {
        if (group_of[i] == group)
            texts_add_once(arena, &titles, "%s", peaks.items[i].title);
    }
    return texts_join(arena, titles, " and ");
}

void chart_add_peaks(struct arena *arena, struct chart *chart, struct curves peaks,
                     const char *noun)
{
    int group_of[MAX_SERIES]; /* the first curve of the group; -1 for a curve without a peak */
    struct curves members[MAX_SERIES] = {0};
    for (int i = 0; i < peaks.count; i++) {
        points_sort(peaks.items[i].points);
        group_of[i] = peaks.items[i].points.count > 0 ? i : -1;
        for (int first = i - 1; first >= 0; first--) {
            if (group_of[first] == first && peaks_agree(&peaks.items[first], &peaks.items[i]))
                group_of[i] = first;
        }
        if (group_of[i] >= 0)
            APPEND(arena, &members[group_of[i]], peaks.items[i]);
    }
    for (int group = 0; group < peaks.count; group++) {
        if (group_of[group] != group)
            continue;
        const bool is_for_all = members[group].count == peaks.count;
        const char *const title =
            is_for_all
                ? noun
                : arena_format(arena, "%s: %s", noun, name_of_group(arena, peaks, group_of, group));
        chart_add(arena, chart, title, STROKE_PEAK, is_for_all ? -1 : peaks.items[group].series)
            ->points = merge(arena, members[group]);
    }
}

#include "harness/output/figures/peaks.h"

#include "common/memory.h"
#include "common/numbers.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define AGREEING_RATIO 1.1

static struct point *point_with_x(const struct curve *curve, double x)
{
    for (struct point *point = curve->points; point < curve->points + curve->count; point++) {
        if (point->x == x)
            return point;
    }
    return NULL;
}

/* Two peaks agree at a point if their intervals come within a tenth of each other. One point in
 * five may be disturbed: the merged interval then shows it. Peaks that merely cross do not agree.
 */
static bool peaks_agree(const struct curve *first, const struct curve *second)
{
    const int64_t fewer = smaller(first->count, second->count);
    int64_t agreeing = 0;
    for (const struct point *a = first->points; a < first->points + first->count; a++) {
        const struct point *const b = point_with_x(second, a->x);
        agreeing +=
            b != NULL && a->low <= AGREEING_RATIO * b->high && b->low <= AGREEING_RATIO * a->high;
    }
    return agreeing > 0 && 5 * agreeing >= 4 * fewer && first->basis == second->basis;
}

/* The mean of the members at each x, with an interval that covers all of theirs. */
static void merge(struct curve *merged, const struct chart *peaks, const int *group_of, int group)
{
    for (int i = group; i < peaks->count; i++) {
        for (int64_t j = 0; group_of[i] == group && j < peaks->curves[i].count; j++) {
            struct point point = peaks->curves[i].points[j];
            if (point_with_x(merged, point.x) != NULL)
                continue;
            int count = 1;
            for (int other = i + 1; other < peaks->count; other++) {
                const struct point *const same =
                    group_of[other] == group ? point_with_x(&peaks->curves[other], point.x) : NULL;
                if (same == NULL)
                    continue;
                point.y += (same->y - point.y) / ++count;
                point.low = fmin(point.low, same->low);
                point.high = fmax(point.high, same->high);
            }
            curve_add(merged, point);
        }
    }
}

static bool has_part(const char *title, const char *part)
{
    char *const list = text_format(", %s,", title);
    char *const item = text_format(", %s,", part);
    const bool found = strstr(list, item) != NULL;
    free(list);
    free(item);
    return found;
}

/* A part of their titles that all of the group have and no other curve has, such as "TCP"; or else
 * all their titles. */
static char *name_of_group(const struct chart *peaks, const int *group_of, int group)
{
    char *const parts = text_format("%s", peaks->curves[group].title);
    char *name = NULL;
    for (char *rest = parts; name == NULL && rest != NULL;) {
        const char *part = strsep(&rest, ",");
        part += *part == ' ';
        bool tells_apart = true;
        for (int i = 0; i < peaks->count; i++)
            tells_apart &= has_part(peaks->curves[i].title, part) == (group_of[i] == group);
        name = tells_apart ? text_format("%s", part) : NULL;
    }
    free(parts);
    json_t *const titles = json_array();
    for (int i = group; i < peaks->count; i++) {
        if (group_of[i] == group)
            texts_add_once(titles, "%s", peaks->curves[i].title);
    }
    name = name != NULL ? name : text_join(titles, " and ");
    json_decref(titles);
    return name;
}

void peaks_add(struct chart *chart, struct chart *peaks, const char *noun)
{
    int group_of[MAX_SERIES]; /* the first curve of the group; -1 for a curve without a peak */
    int groups = 0;
    for (int i = 0; i < peaks->count; i++) {
        group_of[i] = peaks->curves[i].count > 0 ? i : -1;
        for (int first = i - 1; first >= 0; first--) {
            if (group_of[first] == first && peaks_agree(&peaks->curves[first], &peaks->curves[i]))
                group_of[i] = first;
        }
        groups += group_of[i] == i;
    }
    for (int group = 0; group < peaks->count; group++) {
        if (group_of[group] != group)
            continue;
        bool is_for_all = groups == 1;
        for (int i = 0; i < peaks->count; i++)
            is_for_all &= group_of[i] == group;
        char *const members = name_of_group(peaks, group_of, group);
        char *const title = text_format(is_for_all ? "%s" : "%s: %s", noun, members);
        merge(chart_add(chart, title, STROKE_PEAK, is_for_all ? -1 : peaks->curves[group].series),
              peaks, group_of, group);
        free(title);
        free(members);
    }
    for (int i = 0; i < peaks->count; i++) {
        free(peaks->curves[i].title);
        free(peaks->curves[i].points);
    }
    free(peaks->curves);
}

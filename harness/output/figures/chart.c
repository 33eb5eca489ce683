#include "harness/output/figures/chart.h"

#include "common/memory.h"

struct curve *chart_add(struct chart *chart, const char *title, enum stroke stroke, int series)
{
    chart->curves = grow(chart->curves, chart->count, sizeof *chart->curves);
    chart->curves[chart->count] =
        (struct curve){.title = text_format("%s", title), .stroke = stroke, .series = series};
    return &chart->curves[chart->count++];
}

void curve_add(struct curve *curve, struct point point)
{
    curve->points = grow(curve->points, curve->count, sizeof point);
    curve->points[curve->count++] = point;
}

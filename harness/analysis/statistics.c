#include "harness/analysis/statistics.h"

#include "common/memory.h"
#include "common/numbers.h"

#include <math.h>
#include <stdlib.h>

static int ascending(const void *left, const void *right)
{
    const double a = *(const double *)left;
    const double b = *(const double *)right;
    return (a > b) - (a < b);
}

void sort_ascending(double *values, int64_t count)
{
    qsort(values, (size_t)count, sizeof *values, ascending);
}

int64_t median_interval_rank(int64_t count)
{
    /* The number of values below the median is binomial with p = 1/2. */
    double log_term = (double)-count * log(2);
    double tail = exp(log_term);
    int64_t rank = 0;
    while (tail <= 0.025) {
        rank++;
        log_term += log((double)(count - rank + 1) / (double)rank);
        tail += exp(log_term);
    }
    return rank;
}

struct spread spread_of(double *values, int64_t count)
{
    sort_ascending(values, count);
    const int64_t rank = median_interval_rank(count);
    const int64_t trimmed = larger(rank - 1, 0);
    return (struct spread){(values[(count - 1) / 2] + values[count / 2]) / 2, values[trimmed],
                           values[count - 1 - trimmed], rank > 0};
}

struct spread spread_of_list(struct numbers values)
{
    double *const sorted = allocate(values.count, sizeof *sorted);
    for (int64_t i = 0; i < values.count; i++)
        sorted[i] = values.items[i];
    const struct spread spread = spread_of(sorted, larger(values.count, 1));
    free(sorted);
    return spread;
}

struct line fit_line(const double *x, const double *y, int64_t count)
{
    double mean_x = 0;
    double mean_y = 0;
    for (int64_t i = 0; i < count; i++) {
        mean_x += x[i] / (double)count;
        mean_y += y[i] / (double)count;
    }
    double spread = 0;
    double together = 0;
    for (int64_t i = 0; i < count; i++) {
        spread += (x[i] - mean_x) * (x[i] - mean_x);
        together += (x[i] - mean_x) * (y[i] - mean_y);
    }
    const double slope = spread > 0 ? together / spread : NAN;
    return (struct line){mean_y - slope * mean_x, slope};
}

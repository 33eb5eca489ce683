#include "harness/analysis/rank_test.h"

#include "common/memory.h"
#include "harness/analysis/statistics.h"

#include <math.h>
#include <stdlib.h>

/* Both statistics count how many of some differences are positive. Where there is no shift,
 * `tail[k]` is the chance of k or fewer. */
struct null_law {
    double *tail;
    int64_t max;
};

static struct null_law normal_law(int64_t max, double variance)
{
    const struct null_law law = {allocate(max + 1, sizeof(double)), max};
    for (int64_t k = 0; k <= max; k++)
        law.tail[k] = erfc(((double)max / 2 - (double)k - 0.5) / sqrt(2 * variance)) / 2;
    return law;
}

static struct null_law accumulate(double *ways, int64_t max)
{
    for (int64_t k = 1; k <= max; k++)
        ways[k] += ways[k - 1];
    for (int64_t k = 0; k <= max; k++)
        ways[k] /= ways[max];
    return (struct null_law){ways, max};
}

static struct null_law law_of_pairs(int64_t count)
{
    const int64_t max = count * (count + 1) / 2;
    if (count > MAX_EXACT_VALUES)
        return normal_law(max, (double)(max * (2 * count + 1)) / 12);
    double *const ways = allocate(max + 1, sizeof *ways);
    ways[0] = 1;
    for (int64_t rank = 1; rank <= count; rank++) {
        for (int64_t k = max; k >= rank; k--)
            ways[k] += ways[k - rank];
    }
    return accumulate(ways, max);
}

/* Row j has the ways for j values of the second group among i of the first, as i grows. The largest
 * value is of the first group, or else of the second and above all i. */
static struct null_law law_of_groups(int64_t first, int64_t second)
{
    const int64_t max = first * second;
    if (first > MAX_EXACT_VALUES || second > MAX_EXACT_VALUES)
        return normal_law(max, (double)(max * (first + second + 1)) / 12);
    double *const rows = allocate((second + 1) * (max + 1), sizeof *rows);
    for (int64_t j = 0; j <= second; j++)
        rows[(second - j) * (max + 1)] = 1;
    for (int64_t i = 1; i <= first; i++) {
        for (int64_t j = 1; j <= second; j++) {
            double *const row = rows + (second - j) * (max + 1);
            for (int64_t k = i; k <= i * j; k++)
                row[k] += row[max + 1 + k - i];
        }
    }
    return accumulate(rows, max);
}

/* Frees both. */
static struct shift judge(double *differences, struct null_law law)
{
    struct shift shift = {spread_of(differences, law.max).median, -INFINITY, INFINITY, 1,
                          fmin(1, 2 * law.tail[0])};
    double above = 0;
    for (int64_t i = 0; i < law.max; i++)
        above += differences[i] > 0 ? 1 : differences[i] == 0 ? 0.5 : 0;
    shift.p = fmin(1, 2 * law.tail[(int64_t)ceil(fmin(above, (double)law.max - above))]);
    for (int64_t k = 0; law.tail[k] <= 0.025; k++) {
        shift.low = differences[k];
        shift.high = differences[law.max - 1 - k];
    }
    free(differences);
    free(law.tail);
    return shift;
}

struct shift shift_of_pairs(const double *differences, int count)
{
    const struct null_law law = law_of_pairs(count);
    double *const means = allocate(law.max, sizeof *means);
    for (int i = 0, next = 0; i < count; i++) {
        for (int j = 0; j <= i; j++)
            means[next++] = (differences[i] + differences[j]) / 2;
    }
    return judge(means, law);
}

struct shift shift_of_groups(const double *before, int before_count, const double *after,
                             int after_count)
{
    const struct null_law law = law_of_groups(before_count, after_count);
    double *const differences = allocate(law.max, sizeof *differences);
    for (int64_t i = 0; i < law.max; i++)
        differences[i] = after[i / before_count] - before[i % before_count];
    return judge(differences, law);
}

static int by_value(const void *left, const void *right)
{
    const double a = **(const double *const *)left;
    const double b = **(const double *const *)right;
    return (a > b) - (a < b);
}

void holm_adjust(double *p, int count)
{
    double **const sorted = allocate(count + 1, sizeof *sorted);
    for (int i = 0; i < count; i++)
        sorted[i] = &p[i];
    qsort(sorted, (size_t)count, sizeof *sorted, by_value);
    for (int i = 0; i < count; i++)
        *sorted[i] = fmin(1, fmax(i > 0 ? *sorted[i - 1] : 0, (count - i) * *sorted[i]));
    free(sorted);
}

int values_needed(bool paired, int tests, double level)
{
    int count = 0;
    for (double orders = 1; 2 * tests > level * orders;) {
        count++;
        orders *= paired ? 2 : 2.0 * (2 * count - 1) / count;
    }
    return count;
}

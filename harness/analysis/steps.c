/* The series is fitted by constant levels with the least squares, where each further level costs a
 * penalty (optimal partitioning). The noise is estimated from the differences of neighbours, which
 * few steps disturb. */
#include "harness/analysis/steps.h"

#include "common/memory.h"
#include "common/numbers.h"
#include "harness/analysis/statistics.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define MIN_STEP 0.0488 /* the logarithm of 1.05 */
#define FALSE_ALARMS 0.05
/* A single run counts as a step only if it is off by a factor of two, and by this many deviations.
 */
#define LONE_RUN_DEVIATIONS 10

static double noise_of(const double *values, int count, double min_noise)
{
    double *const differences = allocate(count, sizeof *differences);
    for (int i = 1; i < count; i++)
        differences[i - 1] = fabs(values[i] - values[i - 1]);
    /* For normal noise, the median of these is 0.954 standard deviations. */
    const double noise = spread_of(differences, count - 1).median / 0.954;
    free(differences);
    /* The factor allows for the estimate's own error. */
    return fmax(fmax(noise, min_noise) * (1 + 1.5 / sqrt(count)), MIN_STEP / 20);
}

/* Shared machines have single slow runs. This pulls each value to within two deviations of the
 * median of its neighbourhood, which leaves a step as sharp as it was. */
static double *without_spikes(const double *values, int count, double noise)
{
    double *const calm = allocate(count, sizeof *calm);
    const int width = (int)smaller(count, 5);
    for (int i = 0; i < count; i++) {
        double near[5];
        memcpy(near, values + smaller(larger(i - width / 2, 0), count - width),
               (size_t)width * sizeof *near);
        const double median = spread_of(near, width).median;
        const double off = values[i] - median;
        calm[i] = fabs(off) > fmax(M_LN2, LONE_RUN_DEVIATIONS * noise)
                      ? values[i]
                      : median + fmax(-2 * noise, fmin(off, 2 * noise));
    }
    return calm;
}

static struct step_levels partition(const double *values, int count, double penalty)
{
    double *const sums = allocate(2 * ((int64_t)count + 1), sizeof *sums);
    double *const costs = sums + count + 1;
    int *const starts = allocate(count + 1, sizeof *starts);
    for (int end = 1; end <= count; end++) {
        sums[end] = sums[end - 1] + values[end - 1] - values[0];
        costs[end] = INFINITY;
        for (int start = 0; start < end; start++) {
            /* The sum of the squares is the same for every partition, so it is left out. */
            const double sum = sums[end] - sums[start];
            const double cost = costs[start] + penalty - sum * sum / (end - start);
            if (cost < costs[end]) {
                costs[end] = cost;
                starts[end] = start;
            }
        }
    }
    struct step_levels levels = {.items = allocate(count, sizeof *levels.items)};
    for (int end = count; end > 0; end = starts[end])
        levels.count++;
    for (int end = count, i = levels.count - 1; end > 0; end = starts[end], i--)
        levels.items[i] = (struct level){.first = starts[end],
                                         .count = end - starts[end],
                                         .mean = values[0] + (sums[end] - sums[starts[end]]) /
                                                                 (end - starts[end])};
    free(starts);
    free(sums);
    return levels;
}

/* Joins the two nearest neighbours if they are less than the least step apart. */
static bool join_nearest(struct step_levels *levels)
{
    struct level *nearest = NULL;
    for (struct level *it = levels->items; it + 1 < levels->items + levels->count; it++) {
        if (fabs(it[1].mean - it->mean) <
            (nearest != NULL ? fabs(nearest[1].mean - nearest->mean) : MIN_STEP))
            nearest = it;
    }
    if (nearest == NULL)
        return false;
    const int count = nearest->count + nearest[1].count;
    nearest->mean = (nearest->mean * nearest->count + nearest[1].mean * nearest[1].count) / count;
    nearest->count = count;
    levels->count--;
    memmove(nearest + 1, nearest + 2,
            (size_t)(levels->items + levels->count - (nearest + 1)) * sizeof *nearest);
    return true;
}

struct step_levels steps_find(const double *values, int count, double min_noise, int series)
{
    if (count < 3) /* too few to tell a step from noise */
        return partition(values, count, 1e6);
    const double noise = noise_of(values, count, min_noise);
    const double penalty = 2 * log(count * (double)series / FALSE_ALARMS) * noise * noise;
    double *const calm = without_spikes(values, count, noise);
    struct step_levels levels = partition(calm, count, penalty);
    free(calm);
    while (join_nearest(&levels))
        continue;
    const struct level *const last = &levels.items[levels.count - 1];
    for (const struct level *it = levels.items; it < last; it++) {
        const double rise = last->mean - it->mean;
        levels.ends_slower |=
            rise >= MIN_STEP && rise * rise / (1.0 / last->count + 1.0 / it->count) > penalty;
    }
    return levels;
}

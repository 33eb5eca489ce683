#include "common/histogram.h"

#include <math.h>

#define SHORTEST_SECONDS 1e-9

void histogram_add(struct histogram *histogram, double seconds)
{
    const double bucket = HISTOGRAM_BUCKETS_PER_OCTAVE * log2(fmax(1, seconds / SHORTEST_SECONDS));
    histogram->counts[(int)fmin(bucket, HISTOGRAM_BUCKETS - 1)]++;
    histogram->total += seconds;
    histogram->longest = fmax(histogram->longest, seconds);
}

double histogram_count(const struct histogram *histogram)
{
    double count = 0;
    for (int bucket = 0; bucket < HISTOGRAM_BUCKETS; bucket++)
        count += histogram->counts[bucket];
    return count;
}

double histogram_quantile(const struct histogram *histogram, double share)
{
    double missing = share * histogram_count(histogram);
    int bucket = 0;
    for (; bucket < HISTOGRAM_BUCKETS - 1 && histogram->counts[bucket] < missing; bucket++)
        missing -= histogram->counts[bucket];
    return fmin(histogram->longest,
                SHORTEST_SECONDS * exp2((bucket + 0.5) / HISTOGRAM_BUCKETS_PER_OCTAVE));
}

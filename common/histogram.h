/* The distribution of any number of times, in constant space. */
#ifndef COMMON_HISTOGRAM_H
#define COMMON_HISTOGRAM_H

/* The buckets cover 1 ns to 1,000 s, and each is 2% wide. */
enum { HISTOGRAM_BUCKETS_PER_OCTAVE = 32, HISTOGRAM_BUCKETS = 40 * HISTOGRAM_BUCKETS_PER_OCTAVE };

/* Starts zeroed. Two histograms merge by adding their counts and totals, and keeping the larger
 * `longest`. */
struct histogram {
    double counts[HISTOGRAM_BUCKETS];
    double total, longest; /* in seconds */
};

void histogram_add(struct histogram *histogram, double seconds);
double histogram_count(const struct histogram *histogram);
/* The time that a share of the entries do not exceed, such as 0.99. It is 0 if there are none. */
double histogram_quantile(const struct histogram *histogram, double share);

#endif

/* The one timing loop. Every member of the team makes these calls, and gets the same figures. */
#ifndef HARNESS_MEASURE_TIMING_H
#define HARNESS_MEASURE_TIMING_H

#include "harness/api/benchmark.h"
#include "harness/measure/counters.h"

#define LONGEST_SAMPLE_SECONDS 0.05 /* aimed at; one operation may take longer */

/* An operation with its calibration and samples. */
struct series {
    const struct operation *operation;
    struct arena *arena;
    struct samples samples;
    struct numbers own_seconds; /* this member's, for each sample */
    double sample_seconds;
    bool is_calibrated;
    double counted; /* of this member, in the last run */
};

/* The operations in one sample. */
double series_operations(const struct series *series);
/* Warms up, finds the iterations that fill `target_seconds`, or more if so few would lower the
 * rate, and tries the candidates. */
struct series series_calibrate(struct arena *arena, struct team *team,
                               const struct operation *operation, double target_seconds);
/* Adds a sample: the time from the first member's start to the last one's end. `counters` may be
 * NULL. */
void series_sample(struct series *series, struct team *team, struct counters *counters);

/* Not collective: this member's shortest time among `runs` single iterations, with no barrier or
 * reset between them. It is for work in which only some members take part. */
double timing_best_of(const struct operation *operation, int runs, const struct team *team);

#endif

/* The one estimate of how a case's time changed between two runs. Every output that sets two runs
 * against each other takes it from here. */
#ifndef HARNESS_ANALYSIS_TIME_TEST_H
#define HARNESS_ANALYSIS_TIME_TEST_H

#include "harness/analysis/design.h"

enum compared_quantity { METRIC_SECONDS, METRIC_PERCENT_OF_PEAK };

/* In percent; above zero is slower. The ends are not finite where the launches are too few. */
struct change {
    double percent, low, high;
};

/* Of a case that both runs measured. */
struct case_test {
    enum compared_quantity metric;
    double base, candidate; /* the base's median, and that with the change */
    struct change change;
    struct shift shift;
    double adjusted_p;
    struct launch_counts LIST(int) launches; /* of the base, and of the candidate */
    bool unstable;
    bool is_disturbed; /* in either run */
};

/* Both entries are ok. The test is of the percentages if they are `wanted` and can serve. */
struct case_test time_test_of(struct arena *arena, struct pair pair, enum compared_quantity wanted,
                              enum design design);
bool time_test_is_by_percent(struct pair pair, enum compared_quantity wanted);

#endif

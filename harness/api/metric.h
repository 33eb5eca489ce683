/* A metric is a further figure that a user's program prints, such as one of its own timers. */
#ifndef HARNESS_API_METRIC_H
#define HARNESS_API_METRIC_H

#include "common/codec.h"

#define METRIC_PREFIX "metric."

/* Which way is better. */
enum direction { BETTER_NEITHER, BETTER_LOWER, BETTER_HIGHER };
/* By value, as the files spell them. They end with NULL. */
extern const char *const DIRECTION_NAMES[];

/* Of one launch. */
struct metric {
    const char *name;
    double value;     /* NaN where it could not be read */
    const char *unit; /* or NULL */
    enum direction better;
    const char *reason; /* why it could not; or NULL */
};
struct metrics LIST(struct metric);

extern const struct codec METRICS_CODEC, DIRECTION_CODEC;

#endif

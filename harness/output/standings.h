/* How each benchmark stands against its peaks, for the verdict, the report and the overview. */
#ifndef HARNESS_OUTPUT_STANDINGS_H
#define HARNESS_OUTPUT_STANDINGS_H

#include "harness/records/entry.h"

/* The cases of one benchmark, run and basis that have a percent of peak. */
struct standing {
    const struct entry *lowest, *highest;
    double median_percent;
    int64_t count;
};
struct standings LIST(struct standing);

/* In the order of the entries. */
struct standings standings_of(struct arena *arena, struct entries entries);

#endif

/* How each benchmark stands against its peaks, for the verdict, the report and the overview. */
#ifndef HARNESS_OUTPUT_STANDINGS_H
#define HARNESS_OUTPUT_STANDINGS_H

#include <jansson.h>
#include <stddef.h>

/* The cases of one benchmark, run and basis that have a percent of peak. */
struct standing {
    const json_t *lowest, *highest; /* entries */
    double median_percent;
    size_t count;
};

/* In the order of the entries. The list ends with a zero count, and the caller frees it. */
struct standing *standings_of(const json_t *entries);

#endif

/* The column `unit` of a CSV file. */
#ifndef HARNESS_IMPORT_UNITS_H
#define HARNESS_IMPORT_UNITS_H

#include "common/arena.h"
#include "common/error.h"

/* For MB/min these are B/s, 1e6 and 60. */
struct work_unit {
    const char *name; /* of the rate, as records spell it */
    double scale;     /* of an amount */
    double seconds;   /* that a rate refers to; 0 if it is per something that is no time */
};

bool work_unit_parse(struct arena *arena, const char *text, struct work_unit *unit,
                     struct error *error);
/* The seconds in a unit such as ms or hour, or 0. */
double time_unit_seconds(const char *text);

#endif

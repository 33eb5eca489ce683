/* Reads the number that a user's pattern found in a line: all of it, or not at all. */
#ifndef HARNESS_USER_PRINTED_NUMBER_H
#define HARNESS_USER_PRINTED_NUMBER_H

#include "common/error.h"

#include <regex.h>

/* What to make of a unit after the number. */
enum unit_reading {
    UNIT_IGNORED, /* the program's file gives a scale */
    UNIT_OF_TIME, /* a time such as 900 ms comes back in seconds */
    UNIT_PLAIN    /* a prefix, as in 15k or 2.5 GB/s, is refused */
};

/* `groups` are the whole match and its first group. The number may go on past the group, as
 * 0.16D+01 does past [0-9.]+. Fails, showing the line, for a part of something longer, such as 1,6
 * or 1m2.5s. */
bool printed_number(const char *line, const regmatch_t groups[2], enum unit_reading unit,
                    double *number, struct error *error);
/* The same for a metric, which may be negative, in its own unit, which may be NULL. A time is
 * converted into that unit. Fails if another printed unit would be lost. */
bool printed_metric(const char *line, const regmatch_t groups[2], const char *unit, double *number,
                    struct error *error);
/* The seconds in the unit of time that starts the text, as in ms or us/step; or 0. */
double unit_seconds(const char *text);

#endif

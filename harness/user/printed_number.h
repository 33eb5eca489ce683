/* Reads the number that a user's pattern found in a line: all of it, or not at all. */
#ifndef HARNESS_USER_PRINTED_NUMBER_H
#define HARNESS_USER_PRINTED_NUMBER_H

#include "common/error.h"

#include <regex.h>

/* `groups` are the whole match and its first group. The number may go on past the group, as
 * 0.16D+01 does past [0-9.]+. With `reads_time_unit`, one that is followed by a unit such as ms
 * comes back in seconds. Fails, showing the line, for a part of something longer, such as 1,6 or
 * 1m2.5s. */
bool printed_number(const char *line, const regmatch_t groups[2], bool reads_time_unit,
                    double *number, struct error *error);

#endif

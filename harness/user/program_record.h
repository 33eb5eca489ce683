/* Makes an ordinary record from the results of a program's ranks and of the probes around it. */
#ifndef HARNESS_USER_PROGRAM_RECORD_H
#define HARNESS_USER_PROGRAM_RECORD_H

#include "common/error.h"

#include <jansson.h>

/* Reads what the wrappers left in `folder`, and returns the program's time, counters and warnings,
 * with its `slowest_rank`. Returns NULL if a check or the time is missing. */
json_t *program_record_gather(const char *folder, const json_t *params, const json_t *orders,
                              struct error *error);
/* A new record from that, and from the workers' records before and after it. */
json_t *program_record_join(const json_t *before, const json_t *program, const json_t *after,
                            const json_t *slowest_rank);

#endif

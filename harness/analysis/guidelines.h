/* Finds cases that are slower than a way of doing the same work with other cases of the run.
 *
 * A record lists such ways in `details.guidelines`. Each way is an array of parts, whose times add
 * up. A part is an object such as {"equal": {"op": "bcast"}, "at_least": {"bytes": 64}}. It stands
 * for the smallest measured case that has those keys, and is otherwise the same as the record's
 * own. */
#ifndef HARNESS_ANALYSIS_GUIDELINES_H
#define HARNESS_ANALYSIS_GUIDELINES_H

#include <jansson.h>

/* Returns a finding of the diagnosis, with all the sentences under `violations`; or NULL if there
 * is none. A violation must be significant among all the tests made, and at least 10%. */
json_t *guidelines_finding(const json_t *entries);

#endif

/* Why the figures of a run are lower or less steady than they could be. */
#ifndef HARNESS_ANALYSIS_DIAGNOSIS_H
#define HARNESS_ANALYSIS_DIAGNOSIS_H

#include <jansson.h>

/* Applies every rule to every measured entry. Returns an array, worst first, with an object for
 * each cause that was seen: `cause`, `severity`, `evidence`, `advice`, and the ids of its `cases`.
 * The evidence is that of the first of these cases, which is the worst. */
json_t *diagnosis_of(const json_t *entries);
/* The entry of a finding's case number `number`. */
const json_t *diagnosis_case(const json_t *finding, size_t number, const json_t *entries);

#endif

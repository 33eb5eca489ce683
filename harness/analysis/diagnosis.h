/* Why the figures of a run are lower or less steady than they could be. */
#ifndef HARNESS_ANALYSIS_DIAGNOSIS_H
#define HARNESS_ANALYSIS_DIAGNOSIS_H

#include "harness/analysis/rules.h"

/* By value, as the files spell them. */
extern const char *const SEVERITY_NAMES[], *const CAUSE_NAMES[];

struct diagnosis LIST(struct finding);

/* For writing only. */
extern const struct codec DIAGNOSIS_CODEC;

/* Applies every rule to every measured entry. The worst finding comes first. */
struct diagnosis diagnosis_of(struct arena *arena, struct entries entries);

#endif

/* What differs between two runs' machines, builds and peaks. */
#ifndef HARNESS_ANALYSIS_DIFFERENCES_H
#define HARNESS_ANALYSIS_DIFFERENCES_H

#include "harness/records/summary.h"

struct difference {
    const char *name, *base, *candidate;
};
struct differences LIST(struct difference);

extern const struct codec DIFFERENCES_CODEC;

/* The facts about a run that may explain a change. They are copies, so they outlast the run. */
struct named_texts run_facts(struct arena *arena, const struct run *run);
struct differences differences_of_facts(struct arena *arena, struct named_texts base,
                                        struct named_texts candidate);
/* Those of the facts, and then the providers and devices that changed, and the peaks that changed
 * notably. */
struct differences differences_of(struct arena *arena, const struct summary *base,
                                  const struct summary *candidate);

#endif

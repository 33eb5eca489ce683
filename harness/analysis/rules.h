/* The rules of the diagnosis. */
#ifndef HARNESS_ANALYSIS_RULES_H
#define HARNESS_ANALYSIS_RULES_H

#include "harness/analysis/symptom.h"
#include "harness/records/entry.h"

/* Of two causes that are equally severe, the earlier is shown first. */
enum cause {
    CAUSE_SLOW_NODE,
    CAUSE_SLOW_PART,
    CAUSE_SLOW_LINK,
    CAUSE_NOISY_CORE,
    CAUSE_MPI_NO_SHARED_MEMORY,
    CAUSE_MPI_SLOW_NETWORK,
    CAUSE_CPU_QUOTA,
    CAUSE_CPU_CONTENDED,
    CAUSE_SLOW_GOVERNOR,
    CAUSE_UNBALANCED_BINDING,
    CAUSE_NARROW_VECTORS,
    CAUSE_NO_HUGE_PAGES,
    CAUSE_OVERSUBSCRIBED,
    CAUSE_SETUP_DOMINATES,
    CAUSE_LOAD_IMBALANCE,
    CAUSE_SLOW_COLLECTIVE,
    CAUSE_SMALL_MESSAGES,
    CAUSE_UNSTABLE,
    CAUSE_GUIDELINE_VIOLATED,
    CAUSE_COUNT
};

/* One cause that was seen. */
struct finding {
    enum cause cause;
    enum severity severity;
    const char *evidence; /* that of the first case, which is the worst */
    const char *advice;
    struct entries cases;
    struct texts violations; /* a sentence for each violated guideline */
};

/* By cause. Each looks at one measured case. */
extern struct symptom (*const RULES[CAUSE_GUIDELINE_VIOLATED])(const struct entry *entry);

/* Finds cases that are slower than one of their `details.guidelines`. A violation must be
 * significant among all the tests made, and at least 10%. */
struct finding guidelines_finding(struct arena *arena, struct entries entries);

#endif

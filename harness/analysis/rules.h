/* The rules of the diagnosis. */
#ifndef HARNESS_ANALYSIS_RULES_H
#define HARNESS_ANALYSIS_RULES_H

#include "harness/records/entry.h"

enum severity { SEVERITY_NONE, SEVERITY_NOTE, SEVERITY_WARNING, SEVERITY_FAULT };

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

/* What a rule sees in one case. With SEVERITY_NONE, the rest is unused. */
struct symptom {
    enum severity severity;
    double size;        /* larger is worse; it picks the case whose evidence is shown */
    char evidence[400]; /* what was measured, and what it was compared with */
    const char *advice; /* a setting or a command to try */
};

#define NO_SYMPTOM ((struct symptom){.severity = SEVERITY_NONE})
#define MIN_LOST_SECONDS 0.02 /* a few time slices, which any system daemon may take */

/* The format is that of the evidence. */
struct symptom symptom(enum severity severity, double size, const char *advice, const char *format,
                       ...) __attribute__((format(printf, 4, 5)));

/* Whether its ranks shared cores, with each other or another process, or a quota stopped them. */
bool entry_lacked_cores(const struct entry *entry);
bool entry_sends_by_tcp_within_host(const struct entry *entry);

/* By cause. Each looks at one measured case. */
extern struct symptom (*const RULES[CAUSE_GUIDELINE_VIOLATED])(const struct entry *entry);

/* Finds cases that are slower than one of their `details.guidelines`. A violation must be
 * significant among all the tests made, and at least 10%. */
struct finding guidelines_finding(struct arena *arena, struct entries entries);

#endif

/* The rules of the diagnosis. Each looks at one measured case, and decides one cause. */
#ifndef HARNESS_ANALYSIS_RULES_H
#define HARNESS_ANALYSIS_RULES_H

#include <jansson.h>
#include <stdbool.h>

enum severity { SEVERITY_NONE, SEVERITY_NOTE, SEVERITY_WARNING, SEVERITY_FAULT };

/* What a rule sees in one case. With SEVERITY_NONE, the rest is unused. */
struct symptom {
    enum severity severity;
    double size;        /* larger is worse; it picks the case whose evidence is shown */
    char evidence[400]; /* what was measured, and what it was compared with */
    const char *advice; /* a setting or a command to try */
};

struct rule {
    const char *cause;
    struct symptom (*apply)(const json_t *entry);
};

/* Of two causes that are equally severe, the earlier is shown first. Ends with a NULL cause. */
extern const struct rule RULES[];

#endif

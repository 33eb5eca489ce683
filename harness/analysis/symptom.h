/* What the rules of the diagnosis return. */
#ifndef HARNESS_ANALYSIS_SYMPTOM_H
#define HARNESS_ANALYSIS_SYMPTOM_H

#include "common/quantity.h"

enum severity { SEVERITY_NONE, SEVERITY_NOTE, SEVERITY_WARNING, SEVERITY_FAULT };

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

/* Such as "1.20 s of 3.00 s (40%)". */
struct short_text cost_text(double seconds, double whole_seconds);

#endif

/* What a program's metrics come to over the launches of a case. */
#ifndef HARNESS_RECORDS_ENTRY_METRICS_H
#define HARNESS_RECORDS_ENTRY_METRICS_H

#include "harness/analysis/statistics.h"
#include "harness/api/record.h"

struct entry_metric {
    const char *name;
    const char *unit; /* or NULL */
    enum direction better;
    struct spread spread;         /* NaN unless every launch has a value */
    struct numbers launch_values; /* NaN for a launch that has none */
    const char *reason;           /* why one has none; or NULL */
};
struct entry_metrics LIST(struct entry_metric);

enum { MEASURED_EFFICIENCIES = 3, EFFICIENCY_COUNT = 5 }; /* only a forecast has all */
/* The POP efficiencies of a profile, as `y=` spells them, and as the names of metrics. */
extern const char *const EFFICIENCY_KEYS[EFFICIENCY_COUNT],
    *const EFFICIENCY_WORDS[EFFICIENCY_COUNT];

/* For writing only. The second is that of a spread's `is_interval`. */
extern const struct codec ENTRY_METRICS_CODEC, INTERVAL_CODEC;

struct entry_metrics entry_metrics_of(struct arena *arena, struct launch_records launches);
/* NULL if the metric is not there. */
const struct entry_metric *entry_metric_named(struct entry_metrics metrics, const char *name);

#endif

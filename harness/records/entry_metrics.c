#include "harness/records/entry_metrics.h"

#include <math.h>
#include <string.h>

static json_t *write_interval(const struct codec *codec, const void *value)
{
    (void)codec;
    return json_string(*(const bool *)value ? "95%" : "range");
}

const struct codec INTERVAL_CODEC = {sizeof(bool), .write = write_interval};

static bool is_measured(const void *metric)
{
    return ((const struct entry_metric *)metric)->reason == NULL;
}

static const struct codec_field METRIC_FIELDS[] = {
    {FIELD_NAMED("median", struct entry_metric, spread.median, &NUMBER_CODEC)},
    {FIELD_NAMED("low", struct entry_metric, spread.low, &NUMBER_CODEC)},
    {FIELD_NAMED("high", struct entry_metric, spread.high, &NUMBER_CODEC)},
    {FIELD_NAMED("interval", struct entry_metric, spread.is_interval, &INTERVAL_CODEC),
     .null_unless = is_measured},
    {FIELD(struct entry_metric, unit)},
    {FIELD_AS(struct entry_metric, better, &DIRECTION_CODEC)},
    {FIELD(struct entry_metric, launch_values)},
    {FIELD(struct entry_metric, reason)},
    {0}};
const struct codec ENTRY_METRICS_CODEC = MAP_CODEC(
    struct entry_metric, .codec = CODEC(STRUCT_CODEC(struct entry_metric, METRIC_FIELDS)));

static struct metric metric_in(const struct record *record, const char *name)
{
    FOR_EACH (const struct metric, metric, record->metrics) {
        if (strcmp(metric->name, name) == 0)
            return *metric;
    }
    return (struct metric){name, .value = NAN};
}

static struct entry_metric over_launches(struct arena *arena, const struct metric *first,
                                         struct launch_records launches)
{
    struct entry_metric all = {arena_shared_text(arena, first->name),
                               arena_shared_text(arena, first->unit), first->better,
                               .spread = {NAN, NAN, NAN, false}};
    FOR_EACH_POINTER (const struct record, record, launches) {
        const struct metric own = metric_in(record, first->name);
        APPEND(arena, &all.launch_values, own.value);
        if (!isfinite(own.value) && all.reason == NULL)
            all.reason =
                arena_shared_text(arena, own.reason != NULL ? own.reason : "a launch has no value");
    }
    if (all.reason == NULL)
        all.spread = spread_of_list(all.launch_values);
    return all;
}

struct entry_metrics entry_metrics_of(struct arena *arena, struct launch_records launches)
{
    struct entry_metrics metrics = {0};
    FOR_EACH_POINTER (const struct record, record, launches) {
        FOR_EACH (const struct metric, metric, record->metrics) {
            if (entry_metric_named(metrics, metric->name) == NULL)
                APPEND(arena, &metrics, over_launches(arena, metric, launches));
        }
    }
    return metrics;
}

const struct entry_metric *entry_metric_named(struct entry_metrics metrics, const char *name)
{
    FOR_EACH (const struct entry_metric, metric, metrics) {
        if (strcmp(metric->name, name) == 0)
            return metric;
    }
    return NULL;
}

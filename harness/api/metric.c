#include "harness/api/metric.h"

#include <math.h>

const char *const DIRECTION_NAMES[] = {"neither", "lower", "higher", NULL};
const struct codec DIRECTION_CODEC = ENUM_CODEC(DIRECTION_NAMES);

static const struct codec_field METRIC_FIELDS[] = {
    {FIELD(struct metric, value)},
    {FIELD(struct metric, unit)},
    {FIELD_AS(struct metric, better, &DIRECTION_CODEC)},
    {FIELD(struct metric, reason), .if_zero = ZERO_IS_ABSENT},
    {0}};

/* A value that is missing must not read as zero. */
static bool read_metric(const struct codec *codec, struct arena *arena, const json_t *json,
                        void *value, struct error *error)
{
    ((struct metric *)value)->value = NAN;
    return codec_read_struct(codec, arena, json, value, error);
}

const struct codec METRICS_CODEC =
    MAP_CODEC(struct metric, .codec = CODEC({sizeof(struct metric), codec_write_struct, read_metric,
                                             .fields = METRIC_FIELDS}));

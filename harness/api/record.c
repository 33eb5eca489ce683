#include "harness/api/record.h"

#include <math.h>
#include <string.h>

const char *const STATUS_NAMES[] = {"skipped", "failed", "ok", NULL};
const char *const BASIS_NAMES[] = {"measured", "emulated", "simulated",
                                   "modelled", "imported", NULL};
const char *const LIMIT_NAMES[] = {"memory",  "cache",  "flops", "network",
                                   "latency", "stated", NULL};
const char *const PEAK_SOURCE_NAMES[] = {"measured", "self", "stated", "modelled", NULL};

const struct codec STATUS_CODEC = ENUM_CODEC(STATUS_NAMES);
const struct codec BASIS_CODEC = ENUM_CODEC(BASIS_NAMES);
const struct codec LIMIT_CODEC = ENUM_CODEC(LIMIT_NAMES);
const struct codec PEAK_SOURCE_CODEC = ENUM_CODEC(PEAK_SOURCE_NAMES);

static const struct codec_field PEAK_FIELDS[] = {
    {FIELD(struct peak, value), .is_required = true},
    {FIELD_AS(struct peak, limit, &LIMIT_CODEC), .is_required = true},
    {FIELD_AS(struct peak, source, &PEAK_SOURCE_CODEC), .is_required = true},
    {FIELD(struct peak, definition)},
    {0}};

static bool was_timed(const void *owner)
{
    return ((const struct samples *)owner)->iterations > 0;
}

static const struct codec_field SAMPLES_FIELDS[] = {
    {FIELD(struct samples, iterations), .only_if = was_timed},
    {FIELD(struct samples, choice), .only_if = was_timed},
    {FIELD_NAMED("samples", struct samples, seconds, &NUMBERS_CODEC)},
    {0}};
static const struct codec SAMPLES_CODEC = STRUCT_CODEC(struct samples, SAMPLES_FIELDS);
static const struct codec PROBES_CODEC = MAP_CODEC(struct samples, .codec = &SAMPLES_CODEC);

#define COUNTER_COLUMN(member)                                                                     \
    MAP_CODEC(struct event_count, FIELD(struct event_count, member), .if_zero = ZERO_IS_ABSENT)
const struct codec COUNTER_VALUES_CODEC =
    MAP_CODEC(struct event_count, FIELD(struct event_count, value));
const struct codec COUNTER_DOMAINS_CODEC = COUNTER_COLUMN(domain);
const struct codec COUNTER_REASONS_CODEC = COUNTER_COLUMN(reason);

static bool was_counted(const void *owner)
{
    return isfinite(((const struct event_count *)owner)->value);
}

static const struct codec COUNTER_RATES_CODEC =
    MAP_CODEC(struct event_count, FIELD(struct event_count, per_second), .only_if = was_counted);

static bool has_busiest(const void *owner)
{
    return isfinite(((const struct level_times *)owner)->busiest_compute_seconds);
}

static const struct codec_field LEVEL_FIELDS[] = {
    {FIELD(struct level_times, level)},
    {FIELD(struct level_times, compute_seconds)},
    {FIELD(struct level_times, busiest_compute_seconds), .only_if = has_busiest},
    {FIELD(struct level_times, exchange_seconds)},
    {FIELD(struct level_times, wait_seconds)},
    {FIELD(struct level_times, messages)},
    {FIELD(struct level_times, bytes)},
    {0}};

static bool read_level(const struct codec *codec, struct arena *arena, const json_t *json,
                       void *value, struct error *error)
{
    ((struct level_times *)value)->busiest_compute_seconds = NAN;
    return codec_read_struct(codec, arena, json, value, error);
}

const struct codec LEVELS_CODEC = LIST_CODEC(
    CODEC({sizeof(struct level_times), codec_write_struct, read_level, .fields = LEVEL_FIELDS}));

static bool is_ok(const void *owner)
{
    return ((const struct record *)owner)->status == STATUS_OK;
}

static bool is_ours(const void *owner)
{
    return ((const struct record *)owner)->basis != BASIS_IMPORTED;
}

static bool has_warnings(const void *owner)
{
    return ((const struct record *)owner)->warnings.count > 0;
}

/* A model and an import have no ranks. */
static bool ran_ranks(const void *owner)
{
    return is_ok(owner) && ((const struct record *)owner)->slowest_host != NULL;
}

#define FIGURE(member) FIELD(struct record, member), .only_if = is_ok
#define OF_RANKS(name, member, codec)                                                              \
    FIELD_NAMED(name, struct record, member, codec), .only_if = ran_ranks
static const struct codec_field RECORD_FIELDS[] = {
    {FIELD(struct record, format)},
    {FIELD(struct record, id), .is_required = true},
    {FIELD(struct record, launch)},
    {FIELD(struct record, time), .if_zero = ZERO_IS_ABSENT},
    {FIELD_AS(struct record, basis, &BASIS_CODEC), .is_required = true},
    {FIELD_AS(struct record, status, &STATUS_CODEC), .is_required = true},
    {FIELD(struct record, reason)},
    {FIELD(struct record, repeats), .if_zero = ZERO_IS_ABSENT},
    {FIELD(struct record, must_repeat), .if_zero = ZERO_IS_ABSENT},
    {FIELD(struct record, kept), .if_zero = ZERO_IS_ABSENT},
    {FIELD_AS(struct record, checks, &CHECKS_CODEC), .only_if = is_ours},
    {FIELD_AS(struct record, details, &DETAILS_CODEC)},
    {FIELD_AS(struct record, warnings, &WARNING_TEXTS_CODEC), .only_if = is_ours},
    {FIELD_NAMED("warning_codes", struct record, warnings, &WARNING_CODES_CODEC),
     .only_if = has_warnings},
    {FIELD_AS(struct record, conditions, CODEC(POINTER_CODEC(&CONDITIONS_CODEC))),
     .if_zero = ZERO_IS_ABSENT},
    {FIELD_AS(struct record, breakdown, &LEVELS_CODEC), .if_zero = ZERO_IS_ABSENT},
    {FIELDS_OF(struct record, samples, &SAMPLES_CODEC), .only_if = is_ok},
    {FIELD_AS(struct record, metrics, &METRICS_CODEC), .if_zero = ZERO_IS_ABSENT},
    {FIGURE(took_turns), .if_zero = ZERO_IS_ABSENT},
    {FIGURE(skipped_probes), .if_zero = ZERO_IS_ABSENT},
    {FIGURE(amount)},
    {FIGURE(unit)},
    {FIELD_AS(struct record, peak,
              CODEC(POINTER_CODEC(CODEC(STRUCT_CODEC(struct peak, PEAK_FIELDS))))),
     .only_if = is_ok},
    {OF_RANKS("probes", probes, &PROBES_CODEC)},
    {OF_RANKS("probes_after", probes_after, &PROBES_CODEC), .if_zero = ZERO_IS_ABSENT},
    {OF_RANKS("simd", simd, &TEXT_CODEC)},
    {OF_RANKS("slowest_host", slowest_host, &TEXT_CODEC)},
    {OF_RANKS("counters", counters, &COUNTER_VALUES_CODEC)},
    {OF_RANKS("counters_per_second", counters, &COUNTER_RATES_CODEC)},
    {OF_RANKS("counter_domains", counters, &COUNTER_DOMAINS_CODEC)},
    {OF_RANKS("counter_reasons", counters, &COUNTER_REASONS_CODEC)},
    {FIGURE(peak_memory_bytes), .if_zero = ZERO_IS_ABSENT},
    {FIGURE(runtime_memory_bytes), .if_zero = ZERO_IS_ABSENT},
    {FIELD_AS(struct record, profile, CODEC(POINTER_CODEC(&PROFILE_CODEC))), .only_if = is_ok,
     .if_zero = ZERO_IS_ABSENT},
    {FIGURE(no_profile), .if_zero = ZERO_IS_ABSENT},
    {FIGURE(stated_peak), .if_zero = ZERO_IS_ABSENT},
    {FIGURE(min_rate), .if_zero = ZERO_IS_ABSENT},
    {0}};
const struct codec RECORD_CODEC = STRUCT_CODEC(struct record, RECORD_FIELDS);

const struct event_count *event_count_named(struct event_counts counts, const char *name)
{
    FOR_EACH (const struct event_count, count, counts) {
        if (strcmp(count->name, name) == 0)
            return count;
    }
    return NULL;
}

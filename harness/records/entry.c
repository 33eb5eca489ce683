#include "harness/records/entry.h"

#include <math.h>

const char *const TIME_SPLIT_NAMES[TIME_SPLIT_PARTS] = {"bound", "computing", "exchanging",
                                                        "waiting"};

static const struct codec_field SECONDS_FIELDS[] = {
    {FIELD(struct spread, median)},
    {FIELD(struct spread, low)},
    {FIELD(struct spread, high)},
    {FIELD_NAMED("interval", struct spread, is_interval, &INTERVAL_CODEC)},
    {0}};

static const struct codec_field ENDS_FIELDS[] = {
    {FIELD(struct spread, low)}, {FIELD(struct spread, high)}, {0}};

static const struct codec_field RATE_FIELDS[] = {{FIELD(struct rate, value)},
                                                 {FIELD(struct rate, unit)},
                                                 {FIELD(struct rate, low)},
                                                 {FIELD(struct rate, high)},
                                                 {0}};

static const struct codec_field PEAK_FIELDS[] = {
    {FIELD(struct entry_peak, value)},
    {FIELD(struct entry_peak, low)},
    {FIELD(struct entry_peak, high)},
    {FIELD_AS(struct entry_peak, limit, &LIMIT_CODEC)},
    {FIELD_AS(struct entry_peak, source, &PEAK_SOURCE_CODEC)},
    {FIELD(struct entry_peak, definition)},
    {0}};

static const struct codec_field FLOOR_FIELDS[] = {{FIELD(struct floor, key)},
                                                  {FIELD(struct floor, expected)},
                                                  {FIELD(struct floor, measured)},
                                                  {FIELD(struct floor, met)},
                                                  {0}};

static const struct codec_field SPLIT_FIELDS[] = {
    {FIELD_NAMED("bound", struct time_split, seconds[SPLIT_BOUND], &NUMBER_CODEC)},
    {FIELD_NAMED("computing", struct time_split, seconds[SPLIT_COMPUTING], &NUMBER_CODEC)},
    {FIELD_NAMED("exchanging", struct time_split, seconds[SPLIT_EXCHANGING], &NUMBER_CODEC)},
    {FIELD_NAMED("waiting", struct time_split, seconds[SPLIT_WAITING], &NUMBER_CODEC)},
    {0}};

static const struct codec_field RATIO_FIELDS[] = {
    {FIELD(struct ratio, value)}, {FIELD(struct ratio, low)}, {FIELD(struct ratio, high)}, {0}};
static const struct codec RATIO_CODEC = STRUCT_CODEC(struct ratio, RATIO_FIELDS);

static json_t *write_id(const struct codec *codec, const void *entry)
{
    (void)codec;
    return codec_write(&TEXT_CODEC, &(*(const struct entry *const *)entry)->spec.id);
}

const struct codec ENTRY_ID_CODEC = {sizeof(struct entry *), .write = write_id};

static const struct codec_field STUDY_FIELDS[] = {
    {FIELD_AS(struct study, kind, CODEC(ENUM_CODEC(SCALING_NAMES))), .if_zero = ZERO_IS_NULL},
    {FIELD_AS(struct study, base, &ENTRY_ID_CODEC)},
    {FIELD(struct study, reason), .if_zero = ZERO_IS_ABSENT},
    {0}};

static bool has_speedup(const void *entry)
{
    return entry_has_speedup(entry);
}

static bool is_forecast(const void *entry)
{
    return entry_is_forecast(entry);
}

static bool is_ok(const void *entry)
{
    return entry_is_ok(entry);
}

static bool has_peak(const void *entry)
{
    return ((const struct entry *)entry)->peak != NULL;
}

static bool is_ours(const void *entry)
{
    return is_ok(entry) && ((const struct entry *)entry)->basis != BASIS_IMPORTED;
}

static bool ran_ranks(const void *entry)
{
    return ((const struct entry *)entry)->slowest_host != NULL;
}

static bool judges_hosts(const void *entry)
{
    return is_ok(entry) && ((const struct entry *)entry)->checks.outliers != NULL;
}

static const struct codec_field ENTRY_FIELDS[] = {
    {FIELDS_OF(struct entry, spec, &CASE_CODEC)},
    {FIELD_AS(struct entry, status, &STATUS_CODEC)},
    {FIELD(struct entry, reason)},
    {FIELD_AS(struct entry, basis, &BASIS_CODEC)},
    {FIELD(struct entry, launches)},
    {FIELD_AS(struct entry, warnings, &WARNING_TEXTS_CODEC)},
    {FIELD(struct entry, missed_floors)},
    {FIELD_AS(struct entry, seconds, CODEC(STRUCT_CODEC(struct spread, SECONDS_FIELDS))),
     .null_unless = is_ok},
    {FIELD_AS(struct entry, rate, CODEC(STRUCT_CODEC(struct rate, RATE_FIELDS))),
     .null_unless = is_ok},
    {FIELD_AS(struct entry, peak,
              CODEC(POINTER_CODEC(CODEC(STRUCT_CODEC(struct entry_peak, PEAK_FIELDS)))))},
    {FIELD_NAMED("percent_of_peak", struct entry, percent.median, &NUMBER_CODEC),
     .null_unless = has_peak},
    {FIELD_NAMED("percent_spread", struct entry, percent,
                 CODEC(STRUCT_CODEC(struct spread, ENDS_FIELDS))),
     .null_unless = has_peak},
    {FIELD_AS(struct entry, speedup, &RATIO_CODEC), .null_unless = has_speedup},
    {FIELD_AS(struct entry, efficiency, &RATIO_CODEC), .null_unless = has_speedup},
    {FIELD_NAMED("scaling", struct entry, study,
                 CODEC(POINTER_CODEC(CODEC(STRUCT_CODEC(struct study, STUDY_FIELDS))))),
     .if_zero = ZERO_IS_ABSENT},
    {FIELD_AS(struct entry, loss, &RATIO_CODEC), .only_if = is_forecast},
    {FIELD_AS(struct entry, checks, &CHECKS_CODEC)},
    {FIELD_AS(struct entry, counters, &COUNTER_VALUES_CODEC)},
    {FIELD_NAMED("counter_reasons", struct entry, counters, &COUNTER_REASONS_CODEC)},
    {FIELD(struct entry, derived)},
    {FIELD(struct entry, must_repeat), .if_zero = ZERO_IS_ABSENT},
    {FIELD(struct entry, launch_seconds), .only_if = is_ok},
    {FIELD(struct entry, launch_percents), .only_if = is_ok},
    {FIELD_AS(struct entry, metrics, &ENTRY_METRICS_CODEC), .if_zero = ZERO_IS_ABSENT},
    {FIELD(struct entry, kept), .if_zero = ZERO_IS_ABSENT},
    {FIELD(struct entry, peak_memory_bytes), .if_zero = ZERO_IS_ABSENT},
    {FIELD_AS(struct entry, profile, CODEC(POINTER_CODEC(&PROFILE_CODEC))),
     .if_zero = ZERO_IS_ABSENT},
    {FIELD(struct entry, no_profile), .if_zero = ZERO_IS_ABSENT},
    {FIELD(struct entry, choice), .only_if = is_ours},
    {FIELD(struct entry, simd), .only_if = ran_ranks},
    {FIELD(struct entry, slowest_host), .only_if = ran_ranks},
    {FIELD_NAMED("counter_domains", struct entry, counters, &COUNTER_DOMAINS_CODEC),
     .only_if = ran_ranks},
    {FIELD_AS(struct entry, breakdown, &LEVELS_CODEC), .if_zero = ZERO_IS_ABSENT},
    {FIELD_AS(struct entry, details, &DETAILS_CODEC), .only_if = is_ok},
    {FIELD_AS(struct entry, conditions, CODEC(POINTER_CODEC(&CONDITIONS_CODEC))),
     .if_zero = ZERO_IS_ABSENT},
    {FIELD(struct entry, unstable), .only_if = is_ok},
    {OPTIONAL_STRUCT(struct entry, time_split, SPLIT_FIELDS)},
    {STRUCT_LIST(struct entry, floors, FLOOR_FIELDS), .if_zero = ZERO_IS_ABSENT},
    {FIELD_AS(struct entry, faults, &FAULTS_CODEC), .only_if = judges_hosts},
    {0}};
const struct codec ENTRIES_CODEC =
    LIST_CODEC(CODEC(POINTER_CODEC(CODEC(STRUCT_CODEC(struct entry, ENTRY_FIELDS)))));

bool entry_counts_transit_as_waiting(const struct entry *entry)
{
    return entry->basis != BASIS_MODELLED &&
           (entry->breakdown.count == 0 ||
            isnan(entry->breakdown.items[0].busiest_compute_seconds));
}

void entry_groups_add(struct arena *arena, struct entry_groups *groups, const char *name,
                      const struct entry *entry)
{
    const int64_t place = index_add(arena, &groups->index, name);
    if (place == groups->count)
        APPEND(arena, groups, (struct entry_group){.name = arena_text(arena, name)});
    APPEND(arena, &groups->items[place].entries, entry);
}

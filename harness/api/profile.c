#include "harness/api/profile.h"

#include <math.h>
#include <string.h>

const char *const PROFILE_PART_NAMES[PROFILE_PARTS] = {"computing", "links", "waiting", "rest"};
static const char *const KIND_NAMES[] = {"transfer", "poll", "collective", "other", NULL};

/* A whole count keeps every digit. That of one call of a kernel may be a fraction. */
static json_t *write_count(const struct codec *codec, const void *value)
{
    (void)codec;
    const double count = *(const double *)value;
    return count == rint(count) && fabs(count) < 0x1p63 ? json_integer((json_int_t)count)
                                                        : codec_write(&NUMBER_CODEC, value);
}

static bool read_count(const struct codec *codec, struct arena *arena, const json_t *json,
                       void *value, struct error *error)
{
    (void)codec;
    return codec_read(&NUMBER_CODEC, arena, json, value, error);
}

static const struct codec COUNT_CODEC = {sizeof(double), write_count, .read = read_count};

static const struct codec_field TOTALS_FIELDS[] = {
    {FIELD_AS(struct call_totals, calls, &COUNT_CODEC)},
    {FIELD_AS(struct call_totals, bytes, &COUNT_CODEC)},
    {FIELD(struct call_totals, seconds)},
    {FIELD(struct call_totals, link_seconds), .if_zero = ZERO_IS_ABSENT},
    {0}};
static const struct codec TOTALS_CODEC = STRUCT_CODEC(struct call_totals, TOTALS_FIELDS);

static const struct codec_field SIZE_FIELDS[] = {
    {FIELD(struct call_size, max_bytes)},
    {FIELDS_OF(struct call_size, totals, &TOTALS_CODEC)},
    {FIELD(struct call_size, fastest_seconds)},
    {FIELD(struct call_size, least_seconds)},
    {FIELD_AS(struct call_size, messages, &COUNT_CODEC)},
    {FIELD_AS(struct call_size, message_bytes, &COUNT_CODEC)},
    {0}};

static const struct codec_field FUNCTION_FIELDS[] = {
    {FIELD(struct profiled_function, name), .is_required = true},
    {FIELD_AS(struct profiled_function, kind, CODEC(ENUM_CODEC(KIND_NAMES)))},
    {FIELDS_OF(struct profiled_function, totals, &TOTALS_CODEC)},
    {FIELD(struct profiled_function, varies), .if_zero = ZERO_IS_ABSENT},
    {STRUCT_LIST(struct profiled_function, sizes, SIZE_FIELDS)},
    {0}};

static const struct codec_field TRAFFIC_FIELDS[] = {
    {FIELD(struct traffic_map, ranks_per_group)},
    {FIELD_AS(struct traffic_map, bytes, CODEC(LIST_CODEC(CODEC(LIST_CODEC(&COUNT_CODEC)))))},
    {0}};

static bool is_split(const void *owner)
{
    const double *const parts = ((const struct profile *)owner)->parts;
    return parts[PART_COMPUTING] + parts[PART_LINKS] + parts[PART_WAITING] + parts[PART_REST] > 0;
}

static bool is_split_forecast(const void *owner)
{
    return is_split(owner) && profile_is_forecast(owner);
}

static const struct codec_field PART_FIELDS[] = {
    {FIELD_NAMED("computing", struct profile, parts[PART_COMPUTING], &NUMBER_CODEC)},
    {FIELD_NAMED("links", struct profile, parts[PART_LINKS], &NUMBER_CODEC)},
    {FIELD_NAMED("waiting", struct profile, parts[PART_WAITING], &NUMBER_CODEC)},
    {FIELD_NAMED("rest", struct profile, parts[PART_REST], &NUMBER_CODEC)},
    {0}};

static const struct codec_field PROFILE_FIELDS[] = {
    {FIELD(struct profile, seconds), .is_required = true},
    {FIELD(struct profile, load_balance), .only_if = is_split},
    {FIELD(struct profile, communication_efficiency), .only_if = is_split},
    {FIELD(struct profile, parallel_efficiency), .only_if = is_split},
    {FIELD(struct profile, serialisation_efficiency), .only_if = is_split_forecast},
    {FIELD(struct profile, transfer_efficiency), .only_if = is_split_forecast},
    {"split", 0, CODEC(STRUCT_CODEC(struct profile, PART_FIELDS)), .only_if = is_split},
    {FIELD(struct profile, start_seconds), .if_zero = ZERO_IS_ABSENT},
    {FIELD(struct profile, wall_seconds), .if_zero = ZERO_IS_ABSENT},
    {FIELD(struct profile, free_seconds), .if_zero = ZERO_IS_ABSENT},
    {FIELD(struct profile, software_seconds), .if_zero = ZERO_IS_ABSENT},
    {FIELD(struct profile, is_marked)},
    {FIELD(struct profile, overhead_seconds)},
    {FIELD(struct profile, call_overhead_seconds)},
    {FIELD(struct profile, has_own_launch)},
    {FIELD(struct profile, busiest_seconds)},
    {FIELD(struct profile, slice_seconds)},
    {FIELD(struct profile, off_node_share)},
    {FIELD(struct profile, nodes)},
    {FIELD(struct profile, memory_bytes), .if_zero = ZERO_IS_ABSENT},
    {FIELD(struct profile, compute_seconds), .is_required = true},
    {STRUCT_LIST(struct profile, calls, FUNCTION_FIELDS)},
    {FIELD_AS(struct profile, traffic, CODEC(STRUCT_CODEC(struct traffic_map, TRAFFIC_FIELDS)))},
    {0}};
const struct codec PROFILE_CODEC = STRUCT_CODEC(struct profile, PROFILE_FIELDS);

const struct profiled_function *profile_function(const struct profile *profile, const char *name)
{
    FOR_EACH (const struct profiled_function, function, profile->calls) {
        if (strcmp(function->name, name) == 0)
            return function;
    }
    return NULL;
}

int64_t profile_busiest_rank(const struct profile *profile)
{
    const double *const seconds = profile->compute_seconds.items;
    int64_t busiest = 0;
    for (int64_t rank = 1; rank < profile->compute_seconds.count; rank++)
        busiest = seconds[rank] > seconds[busiest] ? rank : busiest;
    return busiest;
}

double profile_waiting_seconds(const struct profile *profile, int64_t rank)
{
    return fmax(0, profile->parts[PART_WAITING] + profile->parts[PART_COMPUTING] -
                       profile->compute_seconds.items[rank]);
}

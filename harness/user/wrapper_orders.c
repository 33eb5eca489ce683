#include "harness/user/wrapper_orders.h"

#include "common/json_file.h"

static const struct codec_field RANK_FIELDS[] = {
    {FIELD(struct wrapped_rank, cpus), .is_required = true},
    {FIELD(struct wrapped_rank, counts_host)},
    {0}};
const struct codec WRAPPED_RANK_CODEC = STRUCT_CODEC(struct wrapped_rank, RANK_FIELDS);

static const struct codec_field ORDERS_FIELDS[] = {
    {FIELD(struct wrapper_orders, command), .is_required = true},
    {FIELD(struct wrapper_orders, rank_count)},
    {FIELD(struct wrapper_orders, threads)},
    {FIELD(struct wrapper_orders, standard_input)},
    {FIELD(struct wrapper_orders, is_folder_private)},
    {FIELD(struct wrapper_orders, environment)},
    {FIELD(struct wrapper_orders, working_folder), .is_required = true},
    {FIELD(struct wrapper_orders, counters), .is_required = true},
    {FIELD(struct wrapper_orders, normal_pages)},
    {FIELD(struct wrapper_orders, profiles)},
    {FIELD(struct wrapper_orders, is_on_testbed)},
    {FIELD(struct wrapper_orders, ranks_per_core)},
    {FIELD(struct wrapper_orders, deadline)},
    {FIELD(struct wrapper_orders, idle.anonymous_bytes)},
    {FIELD(struct wrapper_orders, idle.mapped_bytes)},
    {FIELD(struct wrapper_orders, number)},
    {FIELD_AS(struct wrapper_orders, match, &MATCH_CODEC), .if_zero = ZERO_IS_ABSENT},
    {FIELD_AS(struct wrapper_orders, unit, &INT_CODEC)},
    {FIELD(struct wrapper_orders, checks)},
    {FIELD(struct wrapper_orders, fails)},
    {FIELD(struct wrapper_orders, printed)},
    {FIELD_AS(struct wrapper_orders, metrics, &METRIC_RULES_CODEC)},
    {FIELD(struct wrapper_orders, result_file)},
    {0}};
const struct codec WRAPPER_ORDERS_CODEC = STRUCT_CODEC(struct wrapper_orders, ORDERS_FIELDS);

bool wrapper_orders_write(const char *folder, const struct wrapper_orders *orders,
                          struct error *error)
{
    bool good = json_file_write(folder, WRAPPER_ORDERS_FILE, &WRAPPER_ORDERS_CODEC, orders, error);
    for (int64_t rank = 0; good && rank < orders->ranks.count; rank++) {
        char name[64];
        snprintf(name, sizeof name, WRAPPER_RANK_FILE, (long long)rank);
        good =
            json_file_write(folder, name, &WRAPPED_RANK_CODEC, &orders->ranks.items[rank], error);
    }
    return good;
}

static const struct codec_field COUNTER_FIELDS[] = {
    {FIELD(struct wrapped_counter, name), .is_required = true},
    {FIELD(struct wrapped_counter, value)},
    {FIELD(struct wrapped_counter, per_second)},
    {FIELD(struct wrapped_counter, domain)},
    {FIELD(struct wrapped_counter, reason)},
    {FIELD(struct wrapped_counter, is_optional)},
    {0}};
static const struct codec COUNTER_CODEC = STRUCT_CODEC(struct wrapped_counter, COUNTER_FIELDS);

static const struct codec_field MOVED_FIELDS[] = {
    {FIELD(struct moved_rank, cpus), .is_required = true},
    {FIELD(struct moved_rank, package)},
    {FIELD(struct moved_rank, numa)},
    {0}};

static const struct codec_field EMULATED_FIELDS[] = {
    {FIELD(struct emulated_rank, has_span)},
    {FIELD(struct emulated_rank, span.seconds)},
    {FIELD(struct emulated_rank, span.compute_seconds)},
    {FIELD(struct emulated_rank, span.mpi_seconds)},
    {FIELD(struct emulated_rank, span.turns)},
    {FIELD(struct emulated_rank, before_seconds)},
    {FIELD(struct emulated_rank, after_seconds)},
    {FIELD(struct emulated_rank, sent.bytes)},
    {FIELD(struct emulated_rank, sent.packets)},
    {FIELD(struct emulated_rank, failure)},
    {0}};

static const struct codec_field RESULT_FIELDS[] = {
    {FIELD(struct wrapper_result, wall_seconds)},
    {FIELD(struct wrapper_result, memory.peak_bytes)},
    {FIELD(struct wrapper_result, memory.data_bytes)},
    {FIELD(struct wrapper_result, has_number)},
    {FIELD(struct wrapper_result, numbers_differ)},
    {FIELD(struct wrapper_result, number)},
    {FIELD(struct wrapper_result, checks)},
    {FIELD_AS(struct wrapper_result, metrics, &METRIC_TALLIES_CODEC)},
    {FIELD_AS(struct wrapper_result, filed_metrics, &METRIC_TALLIES_CODEC)},
    {FIELD_AS(struct wrapper_result, printed, &SETTINGS_CODEC)},
    {FIELD_AS(struct wrapper_result, conditions, CODEC(POINTER_CODEC(&CONDITIONS_CODEC))),
     .is_required = true},
    {FIELD_AS(struct wrapper_result, counters, CODEC(LIST_CODEC(&COUNTER_CODEC)))},
    {OPTIONAL_STRUCT(struct wrapper_result, moved, MOVED_FIELDS)},
    {FIELD(struct wrapper_result, start_seconds)},
    {FIELD_AS(struct wrapper_result, profile, CODEC(POINTER_CODEC(&PROFILE_CODEC)))},
    {FIELD(struct wrapper_result, no_profile)},
    {FIELD(struct wrapper_result, start_file_bytes)},
    {FIELD(struct wrapper_result, gather_seconds)},
    {OPTIONAL_STRUCT(struct wrapper_result, emulated, EMULATED_FIELDS)},
    {0}};
const struct codec WRAPPER_RESULT_CODEC = STRUCT_CODEC(struct wrapper_result, RESULT_FIELDS);

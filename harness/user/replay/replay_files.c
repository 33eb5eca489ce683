#include "harness/user/replay/replay_files.h"

static const struct codec_field ORDERS_FIELDS[] = {
    {FIELD(struct replay_orders, trace_folder), .is_required = true},
    {FIELD(struct replay_orders, ranks)},
    {FIELD(struct replay_orders, links)},
    {FIELD(struct replay_orders, largest_bytes)},
    {FIELD(struct replay_orders, rendezvous_trips)},
    {FIELD(struct replay_orders, packet_payload)},
    {FIELD(struct replay_orders, packet_header)},
    {FIELD(struct replay_orders, eager_limit)},
    {FIELD(struct replay_orders, follows_mpich)},
    {0}};
const struct codec REPLAY_ORDERS_CODEC = STRUCT_CODEC(struct replay_orders, ORDERS_FIELDS);

static const struct codec_field CALLS_FIELDS[] = {
    {FIELD(struct replayed_calls, name), .is_required = true},
    {FIELD(struct replayed_calls, max_bytes)},
    {FIELD(struct replayed_calls, seconds)},
    {FIELD(struct replayed_calls, fastest_seconds)},
    {FIELD(struct replayed_calls, least_seconds)},
    {0}};

static const struct codec_field RESULT_FIELDS[] = {
    {FIELD(struct replay_result, seconds), .is_required = true},
    {FIELD(struct replay_result, counted_seconds)},
    {FIELD(struct replay_result, compute_seconds)},
    {FIELD(struct replay_result, link_bytes)},
    {STRUCT_LIST(struct replay_result, calls, CALLS_FIELDS)},
    {0}};
const struct codec REPLAY_RESULT_CODEC = STRUCT_CODEC(struct replay_result, RESULT_FIELDS);

#include "harness/api/findings.h"

#include "harness/api/params.h"

/* The list of outliers stands among the figures. */
static json_t *write_checks(const struct codec *codec, const void *value)
{
    (void)codec;
    const struct checks *const checks = value;
    json_t *const object = codec_write(&SETTINGS_CODEC, &checks->figures);
    if (checks->outliers != NULL)
        json_object_set_new(object, "outliers", codec_write(&TEXTS_CODEC, checks->outliers));
    return object;
}

static bool read_checks(const struct codec *codec, struct arena *arena, const json_t *json,
                        void *value, struct error *error)
{
    (void)codec;
    struct checks *const checks = value;
    const json_t *const outliers = json_object_get(json, "outliers");
    if (outliers == NULL)
        return codec_read(&SETTINGS_CODEC, arena, json, &checks->figures, error);
    json_t *const figures = json_copy((json_t *)json);
    json_object_del(figures, "outliers");
    checks->outliers = NEW(arena, struct texts, 0);
    const bool good = codec_read(&SETTINGS_CODEC, arena, figures, &checks->figures, error) &&
                      codec_read(&TEXTS_CODEC, arena, outliers, checks->outliers, error);
    json_decref(figures);
    return good;
}

const struct codec CHECKS_CODEC = {sizeof(struct checks), write_checks, .read = read_checks};

static const char *const FAULT_KINDS[] = {"node", "part", "noise", "path", NULL};
static const struct codec_field FAULT_FIELDS[] = {
    {FIELD_AS(struct fault, kind, CODEC(ENUM_CODEC(FAULT_KINDS)))},
    {FIELD(struct fault, hosts)},
    {FIELD(struct fault, part), .if_zero = ZERO_IS_ABSENT},
    {FIELD(struct fault, text), .is_required = true},
    {0}};
const struct codec FAULTS_CODEC = LIST_CODEC(CODEC(STRUCT_CODEC(struct fault, FAULT_FIELDS)));

static const struct codec_field ROOFLINE_FIELDS[] = {
    {FIELD(struct roofline_details, flops)},
    {FIELD(struct roofline_details, bytes)},
    {FIELD(struct roofline_details, flop_rate)},
    {FIELD(struct roofline_details, copy_rate)},
    {FIELD(struct roofline_details, in_cache)},
    {FIELD(struct roofline_details, single_precision), .if_zero = ZERO_IS_ABSENT},
    {0}};

static const struct codec_field PARTS_FIELDS[] = {{FIELD(struct network_parts, nodes)},
                                                  {FIELD(struct network_parts, switches)},
                                                  {FIELD(struct network_parts, ports_per_switch)},
                                                  {FIELD(struct network_parts, switch_ports)},
                                                  {FIELD(struct network_parts, ports_per_node)},
                                                  {FIELD(struct network_parts, cables)},
                                                  {0}};

static const struct codec_field HOPS_FIELDS[] = {
    {FIELD(struct level_hops, mean)}, {FIELD(struct level_hops, most)}, {0}};

static const struct codec_field NETWORK_FIELDS[] = {
    {FIELDS_OF(struct network_details, parts,
               CODEC(STRUCT_CODEC(struct network_parts, PARTS_FIELDS)))},
    {FIELD(struct network_details, cost), .if_zero = ZERO_IS_NULL},
    {STRUCT_LIST(struct network_details, hops, HOPS_FIELDS)},
    {0}};

static const struct codec_field LINK_FIELDS[] = {
    {FIELD(struct link_load, from), .is_required = true},
    {FIELD(struct link_load, to), .is_required = true},
    {FIELD(struct link_load, bytes)},
    {FIELD(struct link_load, wire_bytes), .if_zero = ZERO_IS_ABSENT},
    {0}};

static const struct codec_field FORECAST_FIELDS[] = {
    {FIELD(struct forecast_details, free_seconds), .is_required = true},
    {FIELD(struct forecast_details, covers), .is_required = true},
    {FIELD(struct forecast_details, algorithms)},
    {FIELD(struct forecast_details, record_bytes)},
    {FIELD(struct forecast_details, leaves_out)},
    {0}};

static const struct codec_field DEVICE_FIELDS[] = {
    {FIELD(struct device_details, name)}, {OTHER_FIELDS(struct device_details, other)}, {0}};

static const struct codec_field CARD_FIELDS[] = {
    {FIELD(struct card_rates, name), .is_required = true},
    {FIELD(struct card_rates, transport)},
    {FIELD(struct card_rates, median_rate)},
    {FIELD(struct card_rates, nodes)},
    {FIELD(struct card_rates, cpus)},
    {0}};

static const struct codec_field GUIDELINE_FIELDS[] = {
    {FIELD(struct guideline_part, equal)},
    {FIELD_AS(struct guideline_part, at_least, &SETTINGS_CODEC)},
    {0}};
static const struct codec GUIDELINE_CODEC =
    LIST_CODEC(CODEC(STRUCT_CODEC(struct guideline_part, GUIDELINE_FIELDS)));

static bool judges_hosts(const void *owner)
{
    const struct details *const details = owner;
    return details->faults.items != NULL || details->nodes.count > 0;
}

#define DETAIL(member) FIELD(struct details, member), .if_zero = ZERO_IS_ABSENT
static const struct codec_field DETAILS_FIELDS[] = {
    {OTHER_FIELDS(struct details, own)},
    {DETAIL(remark)},
    {OPTIONAL_STRUCT(struct details, roofline, ROOFLINE_FIELDS)},
    {OPTIONAL_STRUCT(struct details, network, NETWORK_FIELDS)},
    {STRUCT_LIST(struct details, link_loads, LINK_FIELDS), .if_zero = ZERO_IS_ABSENT},
    {OPTIONAL_STRUCT(struct details, forecast, FORECAST_FIELDS)},
    {OPTIONAL_STRUCT(struct details, device, DEVICE_FIELDS)},
    {FIELD_AS(struct details, guidelines, CODEC(LIST_CODEC(&GUIDELINE_CODEC))),
     .if_zero = ZERO_IS_ABSENT},
    {DETAIL(nodes)},
    {FIELD_AS(struct details, faults, &FAULTS_CODEC), .only_if = judges_hosts},
    {FIELD_AS(struct details, parts,
              CODEC(MAP_CODEC(struct host_parts, FIELD(struct host_parts, rates)))),
     .if_zero = ZERO_IS_ABSENT},
    {DETAIL(part_name)},
    {STRUCT_LIST(struct details, cards, CARD_FIELDS), .if_zero = ZERO_IS_ABSENT},
    {DETAIL(working_bytes)},
    {DETAIL(idle_anonymous_bytes)},
    {DETAIL(idle_mapped_bytes)},
    {DETAIL(wall_seconds)},
    {DETAIL(files_written)},
    {DETAIL(peak_timing)},
    {DETAIL(peak_before)},
    {DETAIL(peak_after)},
    {DETAIL(testbed)},
    {0}};
const struct codec DETAILS_CODEC = STRUCT_CODEC(struct details, DETAILS_FIELDS);

void findings_count(struct findings *findings, const char *check, int64_t count)
{
    settings_set(findings->arena, &findings->checks.figures, check, integer_value(count));
}

void findings_measure(struct findings *findings, const char *check, double value)
{
    settings_set(findings->arena, &findings->checks.figures, check, real_value(value));
}

bool outliers_fail_run(const struct params *params)
{
    return param_exists(params, "outliers") && param_is(params, "outliers", "fail");
}

#include "harness/analysis/comparison.h"

const char *const METRIC_NAMES[] = {"seconds", "percent_of_peak", NULL};
const char *const CASE_VERDICT_NAMES[] = {"undecided", "same",    "faster", "slower", "failed",
                                          "vanished",  "skipped", "new",    "worse",  NULL};
static const char *const FIGURE_KIND_NAMES[] = {"calls",  "bytes",  "calls_growth", "bytes_growth",
                                                "memory", "metric", "profile",      NULL};

static const struct codec_field CHANGE_FIELDS[] = {{FIELD(struct change, percent)},
                                                   {FIELD(struct change, low)},
                                                   {FIELD(struct change, high)},
                                                   {0}};

static const struct codec_field TEST_FIELDS[] = {
    {FIELD_AS(struct case_test, metric, CODEC(ENUM_CODEC(METRIC_NAMES)))},
    {FIELD(struct case_test, base)},
    {FIELD_NAMED("new", struct case_test, candidate, &NUMBER_CODEC)},
    {FIELD_AS(struct case_test, change, CODEC(STRUCT_CODEC(struct change, CHANGE_FIELDS)))},
    {FIELD_NAMED("p", struct case_test, shift.p, &NUMBER_CODEC)},
    {FIELD_AS(struct case_test, launches, CODEC(LIST_CODEC(&INT_CODEC)))},
    {FIELD(struct case_test, unstable)},
    {FIELD(struct case_test, adjusted_p)},
    {0}};

static const struct codec_field FIGURE_FIELDS[] = {
    {FIELD_AS(struct figure_change, kind, CODEC(ENUM_CODEC(FIGURE_KIND_NAMES)))},
    {FIELD(struct figure_change, name)},
    {FIELD(struct figure_change, base)},
    {FIELD_NAMED("new", struct figure_change, candidate, &NUMBER_CODEC)},
    {FIELD_AS(struct figure_change, verdict, &VERDICT_CODEC)},
    {FIELD(struct figure_change, text), .is_required = true},
    {0}};

static bool is_tested(const void *row)
{
    return case_is_tested(row);
}

static const struct codec_field CASE_FIELDS[] = {
    {FIELD(struct compared_case, id), .is_required = true},
    {FIELD(struct compared_case, label), .is_required = true},
    {FIELD(struct compared_case, benchmark), .is_required = true},
    {FIELDS_OF(struct compared_case, test, CODEC(STRUCT_CODEC(struct case_test, TEST_FIELDS))),
     .only_if = is_tested},
    {FIELD_AS(struct compared_case, verdict, CODEC(ENUM_CODEC(CASE_VERDICT_NAMES)))},
    {FIELD(struct compared_case, reason)},
    {STRUCT_LIST(struct compared_case, changes, FIGURE_FIELDS)},
    {0}};

static const struct codec_field COMPARISON_FIELDS[] = {
    {FIELD(struct comparison, paired)},
    {FIELD(struct comparison, sequential)},
    {FIELD(struct comparison, threshold)},
    {FIELD(struct comparison, tolerance)},
    {STRUCT_LIST(struct comparison, cases, CASE_FIELDS)},
    {FIELD_AS(struct comparison, differences, &DIFFERENCES_CODEC)},
    {FIELD_AS(struct comparison, verdict, &VERDICT_CODEC)},
    {FIELD(struct comparison, exit_status)},
    {FIELD(struct comparison, conclusion)},
    {0}};
const struct codec COMPARISON_CODEC = STRUCT_CODEC(struct comparison, COMPARISON_FIELDS);

#include "harness/analysis/diagnosis.h"

#include "common/entry.h"
#include "common/text.h"
#include "harness/analysis/guidelines.h"
#include "harness/analysis/rules.h"

static const char *const SEVERITIES[] = {
    [SEVERITY_NOTE] = "note", [SEVERITY_WARNING] = "warning", [SEVERITY_FAULT] = "fault"};

/* NULL if no case shows the cause. */
static json_t *finding_of(const struct rule *rule, const json_t *entries)
{
    struct symptom worst = {.severity = SEVERITY_NONE};
    json_t *const cases = json_array();
    size_t index = 0;
    const json_t *entry = NULL;
    json_array_foreach (entries, index, entry) {
        if (!entry_is_ok(entry))
            continue;
        const struct symptom seen = rule->apply(entry);
        if (seen.severity == SEVERITY_NONE)
            continue;
        const bool is_worse = seen.severity > worst.severity ||
                              (seen.severity == worst.severity && seen.size > worst.size);
        json_array_insert(cases, is_worse ? 0 : json_array_size(cases), entry_get(entry, "id"));
        if (is_worse)
            worst = seen;
    }
    json_t *const finding =
        worst.severity == SEVERITY_NONE
            ? NULL
            : json_pack("{s:s, s:s, s:o, s:s, s:O}", "cause", rule->cause, "severity",
                        SEVERITIES[worst.severity], "evidence", text_json(worst.evidence), "advice",
                        worst.advice, "cases", cases);
    json_decref(cases);
    return finding;
}

json_t *diagnosis_of(const json_t *entries)
{
    json_t *const findings = json_array();
    for (const struct rule *rule = RULES; rule->cause != NULL; rule++)
        json_array_append_new(findings, finding_of(rule, entries));
    json_array_append_new(findings, guidelines_finding(entries));
    json_t *const sorted = json_array();
    for (int severity = SEVERITY_FAULT; severity > SEVERITY_NONE; severity--) {
        for (size_t i = 0; i < json_array_size(findings); i++) {
            if (entry_is(json_array_get(findings, i), "severity", SEVERITIES[severity]))
                json_array_append(sorted, json_array_get(findings, i));
        }
    }
    json_decref(findings);
    return sorted;
}

const json_t *diagnosis_case(const json_t *finding, size_t number, const json_t *entries)
{
    const json_t *const id = json_array_get(entry_get(finding, "cases"), number);
    size_t index = 0;
    while (index < json_array_size(entries) &&
           !json_equal(entry_get(json_array_get(entries, index), "id"), id))
        index++;
    return json_array_get(entries, index);
}

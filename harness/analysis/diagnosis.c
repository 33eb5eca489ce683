#include "harness/analysis/diagnosis.h"

const char *const SEVERITY_NAMES[] = {"none", "note", "warning", "fault", NULL};
const char *const CAUSE_NAMES[CAUSE_COUNT + 1] = {"slow-node",
                                                  "slow-part",
                                                  "slow-link",
                                                  "noisy-core",
                                                  "mpi-no-shared-memory",
                                                  "mpi-slow-network",
                                                  "cpu-quota",
                                                  "cpu-contended",
                                                  "slow-governor",
                                                  "unbalanced-binding",
                                                  "narrow-vectors",
                                                  "no-huge-pages",
                                                  "oversubscribed",
                                                  "setup-dominates",
                                                  "load-imbalance",
                                                  "slow-collective",
                                                  "small-messages",
                                                  "unstable",
                                                  "guideline-violated"};

static const struct codec_field FINDING_FIELDS[] = {
    {FIELD_AS(struct finding, cause, CODEC(ENUM_CODEC(CAUSE_NAMES)))},
    {FIELD_AS(struct finding, severity, CODEC(ENUM_CODEC(SEVERITY_NAMES)))},
    {FIELD(struct finding, evidence)},
    {FIELD(struct finding, advice)},
    {FIELD_AS(struct finding, cases, CODEC(LIST_CODEC(&ENTRY_ID_CODEC)))},
    {FIELD(struct finding, violations), .if_zero = ZERO_IS_ABSENT},
    {0}};
const struct codec DIAGNOSIS_CODEC =
    LIST_CODEC(CODEC(STRUCT_CODEC(struct finding, FINDING_FIELDS)));

/* A case that is worse than all before it goes to the front. */
static struct finding finding_of(struct arena *arena, enum cause cause, struct entries entries)
{
    struct symptom worst = {.severity = SEVERITY_NONE};
    struct entries front = {0};
    struct entries back = {0};
    FOR_EACH_POINTER (const struct entry, entry, entries) {
        if (!entry_is_ok(entry))
            continue;
        const struct symptom seen = RULES[cause](entry);
        if (seen.severity == SEVERITY_NONE)
            continue;
        const bool is_worse = seen.severity > worst.severity ||
                              (seen.severity == worst.severity && seen.size > worst.size);
        struct entries *const end = is_worse ? &front : &back;
        APPEND(arena, end, entry);
        if (is_worse)
            worst = seen;
    }
    struct finding finding = {cause, worst.severity, arena_text(arena, worst.evidence),
                              .advice = worst.advice};
    for (int64_t i = front.count; i-- > 0;)
        APPEND(arena, &finding.cases, front.items[i]);
    FOR_EACH_POINTER (const struct entry, entry, back)
        APPEND(arena, &finding.cases, entry);
    return finding;
}

struct diagnosis diagnosis_of(struct arena *arena, struct entries entries)
{
    struct finding findings[CAUSE_COUNT];
    for (enum cause cause = 0; cause < CAUSE_GUIDELINE_VIOLATED; cause++)
        findings[cause] = finding_of(arena, cause, entries);
    findings[CAUSE_GUIDELINE_VIOLATED] = guidelines_finding(arena, entries);
    struct diagnosis diagnosis = {0};
    for (enum severity severity = SEVERITY_FAULT; severity > SEVERITY_NONE; severity--) {
        for (int i = 0; i < CAUSE_COUNT; i++) {
            if (findings[i].severity == severity)
                APPEND(arena, &diagnosis, findings[i]);
        }
    }
    return diagnosis;
}

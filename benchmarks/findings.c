#include "benchmarks/findings.h"

#include "harness/records/entry.h"

bool verify_count(struct team *team, int64_t own_wrong, const char *check, const char *words,
                  struct findings *findings, struct error *error)
{
    const double wrong = team_sum(team, (double)own_wrong);
    findings_count(findings, check, (int64_t)wrong);
    if (wrong == 0)
        return true;
    error_set(error, "%.0f %s", wrong, words);
    return team_agree(team, own_wrong == 0, error);
}

void detail_set(struct findings *findings, const char *name, json_t *value)
{
    json_object_set_new(findings->own_details, name, value);
}

bool detail_read(struct arena *arena, const struct entry *entry, const char *name,
                 const struct codec *codec, void *value)
{
    struct arena scratch = {0};
    const json_t *const detail = json_object_get(carried_open(&scratch, entry->details.own), name);
    const bool found =
        json_is_object(detail) && codec_read(codec, arena, detail, value, &(struct error){0});
    arena_release(&scratch);
    return found;
}

double median_of(const double *values, int64_t count)
{
    return spread_of_list((struct numbers){.items = (double *)values, .count = count}).median;
}

double outlier_share(const struct params *params)
{
    return 1 - param_number(params, "tolerance") / 100;
}

void outliers_begin(struct findings *findings)
{
    findings->checks.outliers = NEW(findings->arena, struct texts, 0);
    findings->named_hosts = (struct text_index){0};
    findings->details.faults = (struct faults){.items = NEW(findings->arena, struct fault, 0)};
}

void outliers_add(struct findings *findings, struct fault fault, bool names_hosts)
{
    const struct texts hosts = fault.hosts;
    fault.hosts = (struct texts){0};
    texts_extend(findings->arena, &fault.hosts, hosts);
    APPEND(findings->arena, &findings->details.faults, fault);
    struct texts *const outliers = findings->checks.outliers;
    for (int64_t i = 0; names_hosts && i < hosts.count; i++) {
        if (index_add(findings->arena, &findings->named_hosts, hosts.items[i]) == outliers->count)
            APPEND(findings->arena, outliers, hosts.items[i]);
    }
}

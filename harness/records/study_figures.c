/* The figures of a study whose cases are known. */
#include "harness/records/study.h"

#include "common/numbers.h"

#include <stdlib.h>

int64_t study_count(enum study_axis axis, const struct entry *entry)
{
    const struct params *const params = &entry->spec.params;
    return larger(1, axis == ALONG_THREADS ? params->threads
                     : params->ranks > 0   ? params->ranks
                                           : params->nodes);
}

const char *study_key(const struct study *study)
{
    const struct params *const params = &study->base->spec.params;
    return study->axis == ALONG_THREADS              ? "threads"
           : params->ranks == 0 && params->nodes > 0 ? "nodes"
                                                     : "ranks";
}

static double growth_of(const struct study *study, const struct entry *entry)
{
    return (double)study_count(study->axis, entry) / (double)study_count(study->axis, study->base);
}

static struct ratio scaled(struct ratio ratio, double factor)
{
    return (struct ratio){factor * ratio.value, factor * ratio.low, factor * ratio.high};
}

/* The interval pairs each end of the case's own with the opposite end of the base's. */
struct ratio study_speedup(const struct study *study, const struct entry *entry)
{
    if (entry == study->base)
        return (struct ratio){1, 1, 1};
    const struct rate own = entry->rate;
    const struct rate base = study->base->rate;
    const bool runs_grow = study->kind == SCALING_WEAK && !study->counts_work;
    return scaled((struct ratio){own.value / base.value, own.low / base.high, own.high / base.low},
                  runs_grow ? growth_of(study, entry) : 1);
}

struct ratio study_efficiency(const struct study *study, const struct entry *entry)
{
    return scaled(study_speedup(study, entry), 1 / growth_of(study, entry));
}

static int by_count(const void *left, const void *right)
{
    const struct entry *const a = *(const struct entry *const *)left;
    const struct entry *const b = *(const struct entry *const *)right;
    const int64_t order = study_count(a->study->axis, a) - study_count(b->study->axis, b);
    return order != 0 ? (order > 0) - (order < 0) : (a > b) - (a < b);
}

struct shown_studies studies_of(struct arena *arena, struct entries entries)
{
    struct shown_studies shown = {0};
    struct text_index places = {0};
    FOR_EACH_POINTER (const struct entry, entry, entries) {
        if (entry->study == NULL || entry == entry->study->base)
            continue;
        char name[32];
        snprintf(name, sizeof name, "%p", (const void *)entry->study);
        const int64_t place = index_add(arena, &places, name);
        if (shown.count == 0 || place == shown.count) {
            APPEND(arena, &shown, (struct shown_study){.study = entry->study});
            APPEND(arena, &shown.items[place].entries, entry->study->base);
        }
        APPEND(arena, &shown.items[place].entries, entry);
    }
    FOR_EACH (const struct shown_study, it, shown)
        qsort(it->entries.items + 1, (size_t)it->entries.count - 1, sizeof(struct entry *),
              by_count);
    return shown;
}

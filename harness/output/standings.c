#include "harness/output/standings.h"

#include "common/memory.h"
#include "harness/analysis/statistics.h"
#include "harness/output/entries.h"

#include <stdlib.h>

static struct standing standing_of(const json_t *entries)
{
    struct standing it = {.lowest = json_array_get(entries, 0),
                          .highest = json_array_get(entries, 0),
                          .count = json_array_size(entries)};
    json_t *const percents = json_array();
    size_t index = 0;
    const json_t *entry = NULL;
    json_array_foreach (entries, index, entry) {
        const double percent = entry_number(entry, "percent_of_peak");
        it.lowest = percent < entry_number(it.lowest, "percent_of_peak") ? entry : it.lowest;
        it.highest = percent > entry_number(it.highest, "percent_of_peak") ? entry : it.highest;
        json_array_append_new(percents, json_real(percent));
    }
    it.median_percent = spread_of_array(percents).median;
    json_decref(percents);
    return it;
}

struct standing *standings_of(const json_t *entries)
{
    json_t *const groups = json_object();
    size_t index = 0;
    const json_t *entry = NULL;
    json_array_foreach (entries, index, entry) {
        char *const name = text_format("%s %s %s", entry_text(entry, "benchmark"),
                                       entry_text(entry, "basis"), entry_text(entry, "run"));
        if (entry_is_set(entry, "percent_of_peak"))
            group_add(groups, name, entry);
        free(name);
    }
    struct standing *const standings =
        allocate((int64_t)json_object_size(groups) + 1, sizeof *standings);
    size_t count = 0;
    const char *name = NULL;
    json_object_foreach (groups, name, entry)
        standings[count++] = standing_of(entry);
    json_decref(groups);
    return standings;
}

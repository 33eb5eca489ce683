#include "harness/output/entries.h"

#include "common/memory.h"
#include "harness/cases/keys.h"

/* A run from an earlier release lacks the keys that were added since. */
static json_t *with_all_keys(const struct benchmark *benchmark, json_t *entry)
{
    json_t *const copy = json_copy(entry);
    json_object_set_new(copy, "params", benchmark_params(benchmark, entry_get(entry, "params")));
    return copy;
}

json_t *entries_with(const json_t *entries, const struct benchmark *benchmark, const char *path,
                     int *left_out)
{
    json_t *const found = json_array();
    size_t index = 0;
    json_t *entry = NULL;
    json_array_foreach (entries, index, entry) {
        if (!entry_is(entry, "benchmark", benchmark->name))
            continue;
        if (entry_is_ok(entry) && entry_is_set(entry, path))
            json_array_append_new(found, with_all_keys(benchmark, entry));
        if (left_out != NULL)
            *left_out += !entry_is_ok(entry);
    }
    return found;
}

char *entry_title(const json_t *entry)
{
    const char *const run = entry_text(entry, "run");
    return text_format("%s%s%s", run, *run != '\0' ? ": " : "", entry_text(entry, "label"));
}

int entry_series(const struct catalog *catalog, const json_t *entry)
{
    int index = 0;
    while (catalog->benchmarks[index] != NULL &&
           !entry_is(entry, "benchmark", catalog->benchmarks[index]->name))
        index++;
    return index;
}

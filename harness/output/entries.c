#include "harness/output/entries.h"

#include <string.h>

struct entries entries_where(struct arena *arena, struct entries entries, entry_test *test)
{
    struct entries found = {0};
    FOR_EACH_POINTER (const struct entry, entry, entries) {
        if (test(entry))
            APPEND(arena, &found, entry);
    }
    return found;
}

struct entries entries_measured(struct arena *arena, struct entries entries,
                                const struct benchmark *benchmark)
{
    struct entries found = {0};
    FOR_EACH_POINTER (const struct entry, entry, entries) {
        if (entry_is_ok(entry) && strcmp(entry->spec.benchmark, benchmark->name) == 0)
            APPEND(arena, &found, entry);
    }
    return found;
}

bool entry_has_peak(const struct entry *entry)
{
    return entry->peak != NULL;
}

const char *entry_after_run(struct arena *arena, const struct entry *entry, const char *text)
{
    return entry->run != NULL && *entry->run != '\0'
               ? arena_format(arena, "%s: %s", entry->run, text)
               : text;
}

const char *entry_title(struct arena *arena, const struct entry *entry)
{
    return entry_after_run(arena, entry, entry->spec.label);
}

int entry_series(const struct catalog *catalog, const struct entry *entry)
{
    int index = 0;
    while (catalog->benchmarks[index] != NULL &&
           strcmp(entry->spec.benchmark, catalog->benchmarks[index]->name) != 0)
        index++;
    return index;
}

#include "harness/output/standings.h"

static struct standing standing_of(struct arena *arena, struct entries entries)
{
    struct standing it = {
        .lowest = entries.items[0], .highest = entries.items[0], .count = entries.count};
    struct numbers percents = {0};
    FOR_EACH_POINTER (const struct entry, entry, entries) {
        const double percent = entry->percent.median;
        it.lowest = percent < it.lowest->percent.median ? entry : it.lowest;
        it.highest = percent > it.highest->percent.median ? entry : it.highest;
        APPEND(arena, &percents, percent);
    }
    it.median_percent = spread_of_list(percents).median;
    return it;
}

struct standings standings_of(struct arena *arena, struct entries entries)
{
    struct arena scratch = {0};
    struct entry_groups groups = {0};
    FOR_EACH_POINTER (const struct entry, entry, entries) {
        if (entry->peak != NULL)
            entry_groups_add(&scratch, &groups,
                             arena_format(&scratch, "%s %s %s", entry->spec.benchmark,
                                          BASIS_NAMES[entry->basis],
                                          entry->run != NULL ? entry->run : ""),
                             entry);
    }
    struct standings standings = {0};
    FOR_EACH (const struct entry_group, group, groups)
        APPEND(arena, &standings, standing_of(&scratch, group->entries));
    arena_release(&scratch);
    return standings;
}

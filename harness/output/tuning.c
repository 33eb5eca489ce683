#include "harness/output/tuning.h"

#include "common/numbers.h"
#include "common/quantity.h"
#include "harness/analysis/rank_test.h"

#include <string.h>

#define LEVEL 0.05

enum { COLUMNS = 5 };

struct row {
    const char *cells[COLUMNS];
};

/* The words of a text that are variables, or else all the others. */
static const char *words_of(struct arena *arena, const char *text, bool variables)
{
    char *const kept = arena_allocate(arena, (int64_t)strlen(text) + 1, 1);
    char *end = kept;
    for (char *rest = arena_text(arena, text); rest != NULL;) {
        const char *const word = strsep(&rest, " ");
        if ((variable_name(word) != NULL) == variables)
            end += sprintf(end, "%s%s", end > kept ? " " : "", word);
    }
    return kept;
}

/* The winner is the best of several, so the level is divided among them. */
static const char *significance(struct numbers first, struct numbers winner, int others)
{
    const struct shift shift =
        shift_of_groups(first.items, (int)first.count, winner.items, (int)winner.count);
    return shift.p * others <= LEVEL       ? "yes"
           : shift.min_p * others <= LEVEL ? "no"
                                           : "too few launches";
}

/* NULL if no case has figures. */
static const struct entry *fastest_of(struct entries group)
{
    const struct entry *winner = NULL;
    FOR_EACH_POINTER (const struct entry, entry, group) {
        if (entry_is_ok(entry) &&
            (winner == NULL || entry->seconds.median < winner->seconds.median))
            winner = entry;
    }
    return winner;
}

static struct row row_of(struct arena *arena, struct entries group, const struct entry *winner)
{
    const struct entry *const first = group.items[0];
    const bool has_gain = entry_is_ok(first) && winner != first;
    const double seconds = winner->seconds.median;
    return (struct row){{
        words_of(arena, first->spec.label, false),
        words_of(arena, winner->spec.label, true),
        arena_format(arena, "%s", format_seconds(seconds).text),
        has_gain ? arena_format(arena, "%+.1f%%", 100 * (first->seconds.median / seconds - 1))
                 : "-",
        has_gain ? significance(first->launch_seconds, winner->launch_seconds, (int)group.count - 1)
        : winner == first ? "-"
                          : "the first has no result",
    }};
}

void tuning_print(FILE *out, struct entries entries)
{
    struct arena arena = {0};
    struct entry_groups groups = {0};
    FOR_EACH_POINTER (const struct entry, entry, entries) {
        if (entry->spec.params.env.count > 0)
            entry_groups_add(&arena, &groups, words_of(&arena, entry->spec.id, false), entry);
    }
    struct LIST(struct row) rows = {0};
    APPEND(&arena, &rows, (struct row){{"case", "fastest", "time", "gain", "significant"}});
    FOR_EACH (const struct entry_group, group, groups) {
        const struct entry *const winner = fastest_of(group->entries);
        if (winner != NULL && group->entries.count > 1)
            APPEND(&arena, &rows, row_of(&arena, group->entries, winner));
    }
    int widths[COLUMNS] = {0};
    FOR_EACH (const struct row, row, rows) {
        for (int i = 0; i < COLUMNS; i++)
            widths[i] = (int)larger(widths[i], (int64_t)strlen(row->cells[i]));
    }
    if (rows.count > 1) {
        FOR_EACH (const struct row, row, rows)
            fprintf(out, "%-*s  %-*s  %*s  %*s  %s\n", widths[0], row->cells[0], widths[1],
                    row->cells[1], widths[2], row->cells[2], widths[3], row->cells[3],
                    row->cells[4]);
        fputs("\nThe gain is in speed, over the first value. Significance is by a rank test on the "
              "launches, at 5%.\n\n",
              out);
    }
    arena_release(&arena);
}

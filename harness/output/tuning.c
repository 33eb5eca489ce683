#include "harness/output/tuning.h"

#include "common/memory.h"
#include "common/numbers.h"
#include "common/quantity.h"
#include "harness/analysis/rank_test.h"
#include "harness/api/parameter.h"
#include "harness/cases/variables.h"

#include <stdlib.h>
#include <string.h>

#define LEVEL 0.05

/* The words of a text that are variables, or else all the others. The caller frees it. */
static char *words_of(const char *text, bool variables)
{
    char *const copy = text_format("%s", text);
    char *const kept = allocate((int64_t)strlen(text) + 1, 1);
    char *end = kept;
    for (char *rest = copy; rest != NULL;) {
        const char *const word = strsep(&rest, " ");
        if ((variable_name(word) != NULL) == variables)
            end += sprintf(end, "%s%s", end > kept ? " " : "", word);
    }
    free(copy);
    return kept;
}

static json_t *groups_of(const json_t *entries)
{
    json_t *const groups = json_object();
    size_t index = 0;
    json_t *entry = NULL;
    json_array_foreach (entries, index, entry) {
        if (!entry_is_set(entry, "params." ENVIRONMENT_KEY))
            continue;
        char *const rest = words_of(entry_text(entry, "id"), false);
        group_add(groups, rest, entry);
        free(rest);
    }
    return groups;
}

static double *launch_seconds(const json_t *entry, int *count)
{
    const json_t *const list = entry_get(entry, "launch_seconds");
    *count = (int)json_array_size(list);
    double *const seconds = allocate(*count, sizeof *seconds);
    for (int i = 0; i < *count; i++)
        seconds[i] = json_number_value(json_array_get(list, (size_t)i));
    return seconds;
}

/* The winner is the best of several, so the level is divided among them. */
static const char *significance(const json_t *first, const json_t *winner, int others)
{
    int counts[2];
    double *const seconds[2] = {launch_seconds(first, &counts[0]),
                                launch_seconds(winner, &counts[1])};
    const struct shift shift = shift_of_groups(seconds[0], counts[0], seconds[1], counts[1]);
    free(seconds[0]);
    free(seconds[1]);
    return shift.p * others <= LEVEL       ? "yes"
           : shift.min_p * others <= LEVEL ? "no"
                                           : "too few launches";
}

static json_t *row_of(const json_t *group)
{
    const json_t *const first = json_array_get(group, 0);
    const json_t *winner = NULL;
    for (size_t i = 0; i < json_array_size(group); i++) {
        const json_t *const entry = json_array_get(group, i);
        if (entry_is_ok(entry) && (winner == NULL || entry_number(entry, "seconds.median") <
                                                         entry_number(winner, "seconds.median")))
            winner = entry;
    }
    if (winner == NULL || json_array_size(group) < 2)
        return NULL;
    const bool has_gain = entry_is_ok(first) && winner != first;
    const double seconds = entry_number(winner, "seconds.median");
    char *const rest = words_of(entry_text(first, "label"), false);
    char *const setting = words_of(entry_text(winner, "label"), true);
    json_t *const row = json_pack(
        "[s, s, s, o, s]", rest, setting, format_seconds(seconds).text,
        has_gain
            ? json_sprintf("%+.1f%%", 100 * (entry_number(first, "seconds.median") / seconds - 1))
            : json_string("-"),
        has_gain          ? significance(first, winner, (int)json_array_size(group) - 1)
        : winner == first ? "-"
                          : "the first has no result");
    free(rest);
    free(setting);
    return row;
}

void tuning_print(FILE *out, const json_t *entries)
{
    enum { COLUMNS = 5 };
    json_t *const groups = groups_of(entries);
    json_t *const rows =
        json_pack("[[s, s, s, s, s]]", "case", "fastest", "time", "gain", "significant");
    const char *name = NULL;
    const json_t *group = NULL;
    json_object_foreach (groups, name, group)
        json_array_append_new(rows, row_of(group));
    int widths[COLUMNS] = {0};
    for (size_t i = 0; i < json_array_size(rows) * COLUMNS; i++)
        widths[i % COLUMNS] =
            (int)larger(widths[i % COLUMNS], (int64_t)json_string_length(json_array_get(
                                                 json_array_get(rows, i / COLUMNS), i % COLUMNS)));
    for (size_t i = 0; json_array_size(rows) > 1 && i < json_array_size(rows); i++) {
        const char *cells[COLUMNS];
        json_unpack(json_array_get(rows, i), "[s, s, s, s, s]", &cells[0], &cells[1], &cells[2],
                    &cells[3], &cells[4]);
        fprintf(out, "%-*s  %-*s  %*s  %*s  %s\n", widths[0], cells[0], widths[1], cells[1],
                widths[2], cells[2], widths[3], cells[3], cells[4]);
    }
    if (json_array_size(rows) > 1)
        fputs("\nThe gain is in speed, over the first value. Significance is by a rank test on the "
              "launches, at 5%.\n\n",
              out);
    json_decref(rows);
    json_decref(groups);
}

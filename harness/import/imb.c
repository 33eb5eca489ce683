/* The tables of the Intel MPI Benchmarks. */
#include "harness/import/table.h"

#include "common/numbers.h"
#include "common/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static void read_title(struct table *table, char *name)
{
    table_start(table, &imb_tool);
    text_lower(name);
    if (strncmp(name, "multi-", 6) == 0) {
        table_set(table, "multi", "multi");
        name += 6;
    }
    char *const persistent = strstr(name, "_persist");
    if (persistent != NULL && persistent[strlen("_persist")] == '\0') {
        table->mode = "persistent";
        *persistent = '\0';
    } else if (*name == 'i' && strstr(name, "_pure") == NULL) {
        table->mode = "nonblocking";
        name++;
    }
    utf8_copy(table->operation, sizeof table->operation,
              strcmp(name, "uniband") == 0  ? "rate"
              : strcmp(name, "biband") == 0 ? "bidirectional"
                                            : name);
}

/* The line of headings starts with #bytes or #repetitions, or with Group under -multi 1. */
static void read_headings(struct table *table, const char *comment)
{
    table->headings = words_of_line(table->arena, comment);
    FOR_EACH (const char *, heading, table->headings)
        *heading += **heading == '#';
}

static void read_comment(struct table *table, const char *comment)
{
    char word[64];
    if (sscanf(comment, "Benchmarking %63s", word) == 1) {
        read_title(table, word);
    } else if (table->tool != &imb_tool) {
        return;
    } else if (sscanf(comment, "#processes = %9[0-9]", word) == 1 ||
               sscanf(comment, "( %*[0-9] groups of %9[0-9] processes", word) == 1) {
        table->ranks = strtoll(word, NULL, 10);
    } else if (sscanf(comment, "MODE: %63s", word) == 1) {
        text_lower(word);
        table_set(table, "mode", word);
    } else if (strstr(comment, "repetitions ") != NULL) {
        read_headings(table, comment);
    }
    if (*comment == '(' && strstr(comment, " groups of ") &&
        sscanf(comment, "( %9[0-9]", word) == 1) {
        char text[96];
        snprintf(text, sizeof text, "%s groups", word);
        table_set(table, "multi", text);
    }
}

static double seconds_of(const struct table *table, struct settings columns, int64_t pairs)
{
    /* A sample of ours is the slowest rank's time, so t_max is its counterpart. */
    static const char *const TIMES[] = {"t[usec]", "t_max[usec]", "t_pure[usec]"};
    for (size_t i = 0; i < COUNT_OF(TIMES); i++) {
        if (settings_find(columns, TIMES[i]) != NULL)
            return 1e-6 * column_number(columns, TIMES[i]);
    }
    const double directions = strcmp(table->operation, "bidirectional") == 0 ? 2 : 1;
    return directions * (double)pairs / column_number(columns, "Msg/sec");
}

static const char *failure_in(struct texts words)
{
    static const char *const FAILURES[][2] = {
        {"time-out", "IMB ran out of its time for this size"},
        {"out-of-mem", "IMB ran out of its memory for this size"},
        {"int-overflow", "the size overflowed an int in IMB"}};
    FOR_EACH_POINTER (const char, word, words) {
        for (size_t i = 0; i < COUNT_OF(FAILURES); i++) {
            if (strstr(word, FAILURES[i][0]) != NULL)
                return FAILURES[i][1];
        }
    }
    return NULL;
}

static void read_row(struct table *table, struct texts words)
{
    const int64_t count = table->headings.count;
    const char *const failure = failure_in(words);
    if (failure == NULL && words_are_prose(words))
        return;
    const struct settings columns = table_columns(table, words, 0, count);
    const bool in_pairs =
        strcmp(table->operation, "rate") == 0 || strcmp(table->operation, "bidirectional") == 0;
    struct reading reading = {
        .bytes = column_count(columns, "bytes"),
        .pairs = in_pairs ? larger(1, table->ranks / 2) : 1,
        .failure = column_number(columns, "defects") > 0 ? "IMB's check found defects" : failure,
        .columns = columns};
    reading.seconds = words.count == count ? seconds_of(table, columns, reading.pairs) : NAN;
    char group[32];
    snprintf(group, sizeof group, "group %lld", (long long)column_count(columns, "Group"));
    table_set(table, "group", settings_find(columns, "Group") != NULL ? group : NULL);
    table_add(table, reading);
}

const struct tool imb_tool = {"imb", read_comment, read_row};

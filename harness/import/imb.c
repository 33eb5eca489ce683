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
    json_t *const words = words_of_line(comment);
    json_array_clear(table->headings);
    for (size_t i = 0; i < json_array_size(words); i++) {
        const char *const word = json_string_value(json_array_get(words, i));
        json_array_append_new(table->headings, text_json(word + (*word == '#')));
    }
    json_decref(words);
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

static double seconds_of(const struct table *table, const json_t *columns, int64_t pairs)
{
    /* A sample of ours is the slowest rank's time, so t_max is its counterpart. */
    static const char *const TIMES[] = {"t[usec]", "t_max[usec]", "t_pure[usec]"};
    for (size_t i = 0; i < COUNT_OF(TIMES); i++) {
        if (json_object_get(columns, TIMES[i]) != NULL)
            return 1e-6 * column_number(columns, TIMES[i]);
    }
    const double directions = strcmp(table->operation, "bidirectional") == 0 ? 2 : 1;
    return directions * (double)pairs / column_number(columns, "Msg/sec");
}

static const char *failure_in(const json_t *words)
{
    static const char *const FAILURES[][2] = {
        {"time-out", "IMB ran out of its time for this size"},
        {"out-of-mem", "IMB ran out of its memory for this size"},
        {"int-overflow", "the size overflowed an int in IMB"}};
    for (size_t i = 0; i < json_array_size(words) * COUNT_OF(FAILURES); i++) {
        const char *const *const failure = FAILURES[i % COUNT_OF(FAILURES)];
        if (strstr(json_string_value(json_array_get(words, i / COUNT_OF(FAILURES))), failure[0]))
            return failure[1];
    }
    return NULL;
}

static void read_row(struct table *table, const json_t *words)
{
    const size_t count = json_array_size(table->headings);
    const char *const failure = failure_in(words);
    const json_t *const second = json_array_get(words, json_array_size(words) > 1);
    if (failure == NULL && strspn(json_string_value(second), "0123456789") == 0)
        return; /* other output that happens to start with a number */
    json_t *const columns = table_columns(table, words, 0, count);
    const bool in_pairs =
        strcmp(table->operation, "rate") == 0 || strcmp(table->operation, "bidirectional") == 0;
    struct reading reading = {
        .bytes = column_count(columns, "bytes"),
        .pairs = in_pairs ? larger(1, table->ranks / 2) : 1,
        .failure = column_number(columns, "defects") > 0 ? "IMB's check found defects" : failure,
        .columns = columns};
    reading.seconds =
        json_array_size(words) == count ? seconds_of(table, columns, reading.pairs) : NAN;
    char group[32];
    snprintf(group, sizeof group, "group %lld", (long long)column_count(columns, "Group"));
    table_set(table, "group", json_object_get(columns, "Group") != NULL ? group : NULL);
    table_add(table, reading);
}

const struct tool imb_tool = {"imb", read_comment, read_row};

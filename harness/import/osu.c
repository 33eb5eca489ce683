/* The tables of the OSU micro-benchmarks, versions 5 to 7. */
#include "harness/import/table.h"

#include "common/memory.h"
#include "common/numbers.h"
#include "common/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define USUAL_WINDOW 64

/* From what is left of a title to the operation. */
static const struct {
    const char *title, *operation;
    int ranks;
} OPERATIONS[] = {{"", "pingpong", 2},
                  {"bandwidth", "stream", 2},
                  {"bi-directional_bandwidth", "bidirectional", 2},
                  {"multiple_bandwidth_message_rate", "rate", 0},
                  {"put", "put", 2},
                  {"get", "get", 2},
                  {"broadcast", "bcast", 0},
                  {"all-to-all", "alltoall", 0},
                  {"all-to-allv", "alltoallv", 0},
                  {"all-to-allw", "alltoallw", 0}};

static bool is_among(const char *word, const char *const *list)
{
    while (*list != NULL && strcmp(word, *list) != 0)
        list++;
    return *list != NULL;
}

/* Such as "MPI-CUDA Non-blocking Allreduce Latency Test v7.4" or "MPI_Put Latency Test v5.3". */
static void read_title(struct table *table, const char *title)
{
    static const char *const DEVICES[] = {"-cuda", "-rocm", "-openacc", "-managed", "-sycl"};
    static const char *const FILLERS[] = {"mpi", "latency", "personalized", "exchange", "/", NULL};
    char *const lower = text_format("%s", title + (strncmp(title, "MPI_", 4) == 0 ? 4 : 0));
    text_lower(lower);
    table_start(table, &osu_tool);
    for (size_t i = 0; i < COUNT_OF(DEVICES); i++) {
        char *const found = strstr(lower, DEVICES[i]);
        if (found != NULL) {
            table_set(table, DEVICES[i], DEVICES[i] + 1);
            memset(found, ' ', strlen(DEVICES[i]));
        }
    }
    json_t *const kept = json_array();
    char *rest = NULL;
    for (const char *word = strtok_r(lower, " \t", &rest);
         word != NULL && strcmp(word, "test") != 0; word = strtok_r(NULL, " \t", &rest)) {
        if (strcmp(word, "non-blocking") == 0 || strcmp(word, "persistent") == 0)
            table->mode = *word == 'n' ? "nonblocking" : "persistent";
        else if (!is_among(word, FILLERS))
            json_array_append_new(kept, text_json(word));
    }
    char *const name = text_join(kept, "_");
    utf8_copy(table->operation, sizeof table->operation, name);
    for (size_t i = 0; i < COUNT_OF(OPERATIONS); i++) {
        if (strcmp(name, OPERATIONS[i].title) == 0) {
            utf8_copy(table->operation, sizeof table->operation, OPERATIONS[i].operation);
            table->ranks = OPERATIONS[i].ranks;
        }
    }
    json_decref(kept);
    free(name);
    free(lower);
}

/* A heading may have several words, and as little as one space parts it from the next. */
static void read_headings(struct table *table, const char *comment)
{
    static const char *const LAST_WORDS[] = {"Size",       "MB/s",       "Messages/s",
                                             "Iterations", "Validation", NULL};
    json_t *const words = words_of_line(comment);
    json_t *const heading = json_array();
    json_array_clear(table->headings);
    for (size_t i = 0; i < json_array_size(words); i++) {
        const char *const word = json_string_value(json_array_get(words, i));
        json_array_append(heading, json_array_get(words, i));
        if (word[strlen(word) - 1] != ')' && !is_among(word, LAST_WORDS))
            continue;
        char *const text = text_join(heading, " ");
        json_array_append_new(table->headings, text_json(text));
        json_array_clear(heading);
        free(text);
    }
    json_decref(heading);
    json_decref(words);
}

static void read_setting(struct table *table, const char *comment)
{
    char first[64];
    char second[64];
    char text[160];
    if (sscanf(comment, "Datatype: %63[A-Za-z0-9_]", first) == 1) {
        /* OSU 5 does not print the type. It has these, as we do. */
        const char *const usual = strstr(table->operation, "reduce") ? "MPI_FLOAT" : "MPI_CHAR";
        table_set(table, "type", strcmp(first, usual) != 0 ? first : NULL);
    } else if (sscanf(comment, "Synchronization: %63s", first) == 1) {
        table_set(table, "sync", strcmp(first, "MPI_Win_flush") != 0 ? first : NULL);
    } else if (sscanf(comment, "%*[^(](%63[DHM]) and %*[^(](%63[DHM])", first, second) == 2) {
        snprintf(text, sizeof text, "%s-to-%s", first, second);
        table_set(table, "buffers", text);
    } else if (sscanf(comment, "[ pairs: %9[0-9] ] [ window size: %9[0-9]", first, second) == 2) {
        table->ranks = 2 * strtoll(first, NULL, 10);
        snprintf(text, sizeof text, "window %s", second);
        table_set(table, "window", strtol(second, NULL, 10) != USUAL_WINDOW ? text : NULL);
    }
}

static void read_comment(struct table *table, const char *comment)
{
    if (strncmp(comment, "OSU ", 4) == 0)
        read_title(table, comment + 4);
    else if (table->tool != &osu_tool)
        return;
    else if (strncmp(comment, "Size", 4) == 0 || strncmp(comment, "Avg Latency", 11) == 0 ||
             strncmp(comment, "Overall(us)", 11) == 0)
        read_headings(table, comment);
    else
        read_setting(table, comment);
}

static double seconds_of(const struct table *table, const json_t *columns,
                         const struct reading *reading)
{
    static const char *const TIMES[] = {"Latency (us)", "Avg Latency(us)", "Pure Comm.(us)"};
    for (size_t i = 0; i < COUNT_OF(TIMES); i++) {
        if (json_object_get(columns, TIMES[i]) != NULL)
            return 1e-6 * column_number(columns, TIMES[i]);
    }
    if (json_object_get(columns, "Messages/s") != NULL) /* it has more digits at small sizes */
        return (double)reading->pairs / column_number(columns, "Messages/s");
    /* osu_bibw counts both directions, where one operation of ours is a message each way. */
    const double messages =
        strcmp(table->operation, "bidirectional") == 0 ? 2 : (double)reading->pairs;
    const char *const heading = json_object_get(columns, "MB/s") ? "MB/s" : "Bandwidth (MB/s)";
    return messages * (double)reading->bytes / (1e6 * column_number(columns, heading));
}

static void read_row(struct table *table, const json_t *words)
{
    const size_t count = json_array_size(table->headings);
    json_t *const columns = table_columns(table, words, 0, count);
    const bool is_rate = strcmp(table->operation, "rate") == 0;
    struct reading reading = {.bytes = column_count(columns, "Size"),
                              .pairs = is_rate ? larger(1, table->ranks / 2) : 1,
                              .columns = columns};
    const char *const validation = json_string_value(json_object_get(columns, "Validation"));
    const json_t *const second = json_array_get(words, json_array_size(words) > 1);
    /* Other output that happens to start with a number, such as "2 processes were killed". */
    if (json_array_size(words) != count && strspn(json_string_value(second), "0123456789") == 0) {
        json_decref(columns);
        return;
    }
    reading.seconds = json_array_size(words) == count ? seconds_of(table, columns, &reading) : NAN;
    if (validation != NULL && strcasecmp(validation, "Fail") == 0)
        reading.failure = "OSU's validation failed";
    table_add(table, reading);
}

const struct tool osu_tool = {"osu", read_comment, read_row};

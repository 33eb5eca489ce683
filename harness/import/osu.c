/* The tables of the OSU micro-benchmarks, versions 5 to 7. */
#include "harness/import/table.h"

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
                  {"put_bandwidth", "put_bandwidth", 2},
                  {"get_bandwidth", "get_bandwidth", 2},
                  {"accumulate", "accumulate", 2},
                  {"get_accumulate", "get_accumulate", 2},
                  {"fetch_and_op", "fetch_and_op", 2},
                  {"compare_and_swap", "compare_and_swap", 2},
                  {"broadcast", "bcast", 0},
                  {"all-to-all", "alltoall", 0},
                  {"all-to-allv", "alltoallv", 0},
                  {"all-to-allw", "alltoallw", 0}};

/* Recent versions do not print where the two buffers are, but the command ends with that, as in
 * `osu_bw -d cuda H D`. Two on the device are the usual case. */
static void read_buffers(struct table *table)
{
    const struct texts places = TEXTS("D", "H", "M", "MD", "MH");
    const struct texts words = words_of_line(table->scratch, text_or_empty(table->command));
    for (int64_t i = 1; i < words.count; i++) {
        const char *const from = words.items[i - 1];
        const char *const to = words.items[i];
        if (texts_find(places, from) >= 0 && texts_find(places, to) >= 0 &&
            (*from != 'D' || *to != 'D'))
            table_set(table, "buffers", arena_format(table->scratch, "%s-to-%s", from, to));
    }
}

/* Such as "MPI-CUDA Non-blocking Allreduce Latency Test v7.4" or "MPI_Put Latency Test v5.3". */
static void read_title(struct table *table, const char *title)
{
    static const char *const DEVICES[] = {"-cuda", "-rocm", "-openacc", "-managed", "-sycl"};
    const struct texts fillers = TEXTS("mpi", "latency", "personalized", "exchange", "/");
    char *const lower =
        arena_text(table->scratch, title + (strncmp(title, "MPI_", 4) == 0 ? 4 : 0));
    text_lower(lower);
    table_start(table, &osu_tool);
    for (size_t i = 0; i < COUNT_OF(DEVICES); i++) {
        char *const found = strstr(lower, DEVICES[i]);
        if (found != NULL) {
            table_set(table, DEVICES[i], DEVICES[i] + 1);
            read_buffers(table);
            memset(found, ' ', strlen(DEVICES[i]));
        }
    }
    struct texts kept = {0};
    char *rest = NULL;
    for (const char *word = strtok_r(lower, " \t", &rest);
         word != NULL && strcmp(word, "test") != 0; word = strtok_r(NULL, " \t", &rest)) {
        if (strcmp(word, "non-blocking") == 0 || strcmp(word, "persistent") == 0)
            table->mode = *word == 'n' ? "nonblocking" : "persistent";
        else if (texts_find(fillers, word) < 0)
            APPEND(table->scratch, &kept, storable_text(table->scratch, word));
    }
    const char *const name = texts_join(table->scratch, kept, "_");
    utf8_copy(table->operation, sizeof table->operation, name);
    if (strncmp(name, "reduce_scatter", 14) == 0)
        table->size_meaning = SIZE_FOR_ALL_RANKS;
    for (size_t i = 0; i < COUNT_OF(OPERATIONS); i++) {
        if (strcmp(name, OPERATIONS[i].title) == 0) {
            utf8_copy(table->operation, sizeof table->operation, OPERATIONS[i].operation);
            table->ranks = OPERATIONS[i].ranks;
        }
    }
}

/* A heading may have several words, and as little as one space parts it from the next. */
static void read_headings(struct table *table, const char *comment)
{
    const struct texts last_words = TEXTS("Size", "MB/s", "Messages/s", "Iterations", "Validation");
    const struct texts words = words_of_line(table->scratch, comment);
    struct texts heading = {0};
    table->headings.count = 0;
    FOR_EACH_POINTER (const char, word, words) {
        APPEND(table->scratch, &heading, word);
        if (word[strlen(word) - 1] != ')' && texts_find(last_words, word) < 0)
            continue;
        APPEND(table->arena, &table->headings, texts_join(table->arena, heading, " "));
        heading.count = 0;
    }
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

static double seconds_of(const struct table *table, const char *figure,
                         const struct reading *reading)
{
    const double value = column_number(reading->columns, figure);
    if (strstr(figure, "(us)") != NULL)
        return 1e-6 * value;
    if (strcmp(figure, "Messages/s") == 0)
        return (double)reading->pairs / value;
    /* osu_bibw counts both directions, where one operation of ours is a message each way. */
    const double messages =
        strcmp(table->operation, "bidirectional") == 0 ? 2 : (double)reading->pairs;
    return messages * (double)reading->bytes / (1e6 * value);
}

static bool read_row(struct table *table, struct texts words)
{
    /* Messages/s has more digits than MB/s at small sizes. */
    const struct texts figures =
        TEXTS("Latency (us)", "Latency(us)", "Avg Latency(us)", "Pure Comm.(us)", "Messages/s",
              "MB/s", "Bandwidth (MB/s)", "Bi-Bandwidth (MB/s)");
    const char *const figure = table_first_heading(table, figures);
    const struct settings columns = table_columns(table, words, 0, table->headings.count);
    const bool is_rate = strcmp(table->operation, "rate") == 0;
    struct reading reading = {.bytes = column_count(columns, "Size"),
                              .pairs = is_rate ? larger(1, table->ranks / 2) : 1,
                              .columns = columns};
    const char *const validation = column_text(columns, "Validation");
    reading.seconds = figure != NULL ? seconds_of(table, figure, &reading) : NAN;
    if (validation != NULL && strcasecmp(validation, "Fail") == 0)
        reading.failure = "OSU's validation failed";
    else if (validation != NULL && strcasecmp(validation, "Pass") != 0)
        reading.seconds = NAN;
    return table_add_line(table, words, figure, reading);
}

const struct tool osu_tool = {"osu", read_comment, read_row, NULL};

/* The tables of the Intel MPI Benchmarks. */
#include "harness/import/table.h"

#include "common/numbers.h"
#include "common/text.h"
#include "harness/import/dates.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* The options that change what is measured, with their defaults. No table shows them. */
static const struct named_text OPTIONS[] = {{"-mem_alloc_type", "device"},
                                            {"-off_cache", ""},
                                            {"-data_type", "byte"},
                                            {"-red_data_type", "float"},
                                            {"-contig_type", "base"},
                                            {"-window_size", "256"},
                                            {"-map", ""},
                                            {"-root_shift", "off"},
                                            {"-sync", "on"},
                                            {"-imb_barrier", "off"},
                                            {"-msgwr", "on"},
                                            {"-msgrd", "on"}};

/* Its one-sided updates follow other patterns than ours. Before version 2019, the size of a
 * reduce-scatter is that of all ranks together. */
static enum size_meaning size_meaning_of(const struct table *table)
{
    if (texts_find(TEXTS("accumulate", "get_accumulate", "fetch_and_op", "compare_and_swap"),
                   table->operation) >= 0)
        return SIZE_UNLIKE_OURS;
    if (strcmp(table->operation, "reduce_scatter") != 0)
        return SIZE_FOR_ONE_RANK;
    if (table->imb.version == 0)
        return SIZE_UNLIKE_OURS;
    return table->imb.version < 2019 ? SIZE_FOR_ALL_RANKS : SIZE_FOR_ONE_RANK;
}

static void read_title(struct table *table, char *name)
{
    table_start(table, &imb_tool);
    table->imb.is_in_command = false;
    FOR_EACH (const struct named_text, setting, table->imb.settings)
        table_set(table, setting->name, setting->text);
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
    table->size_meaning = size_meaning_of(table);
}

/* The line of headings starts with #bytes or #repetitions, or with Group under -multi 1. */
static void read_headings(struct table *table, const char *comment)
{
    table->headings = words_of_line(table->arena, comment);
    FOR_EACH (const char *, heading, table->headings)
        *heading += **heading == '#';
    /* IMB-P2P shares titles with IMB-MPI1, but touches its buffers, and averages over all ranks. */
    if (texts_find(table->headings, "t[usec]") >= 0 && texts_find(table->headings, "Msg/sec") >= 0)
        table_set(table, "p2p", "p2p");
    if (strcmp(table->operation, "pingpong") == 0 && table->ranks > 2)
        table->size_meaning = SIZE_UNLIKE_OURS;
}

/* IMB has many words for a switch. */
static const char *usual_spelling(const char *value, const char *usual)
{
    if (strcmp(usual, "on") != 0 && strcmp(usual, "off") != 0)
        return value;
    return texts_find(TEXTS("on", "yes", "enable", "true", "1"), value) >= 0 ? "on" : "off";
}

/* The tool's name lists the options in one order, whichever the command had. */
static void read_command(struct table *table, const char *comment)
{
    struct named_texts *const settings = &table->imb.settings;
    char *const lower = arena_text(table->scratch, comment);
    text_lower(lower);
    const struct texts words = words_of_line(table->scratch, lower);
    if (strstr(lower, "imb-mpi1-gpu") != NULL || strstr(lower, "imb-rma-gpu") != NULL)
        named_text_set(table->arena, settings, "gpu", "gpu");
    for (const struct named_text *option = OPTIONS; option < OPTIONS + COUNT_OF(OPTIONS);
         option++) {
        const int64_t place = texts_find(words, option->name);
        if (place < 0 || place + 1 == words.count)
            continue;
        const char *const value = usual_spelling(words.items[place + 1], option->text);
        if (strcmp(value, option->text) != 0)
            named_text_set(table->arena, settings, option->name,
                           arena_format(table->arena, "%s %s", option->name + 1, value));
    }
}

static void read_banner(struct table *table, const char *comment)
{
    const long version = strtol(comment + strcspn(comment, "0123456789"), NULL, 10);
    table->imb = (struct imb_state){.version = (int)smaller(version, 9999)};
    if (strstr(comment, "(GPU)") != NULL)
        named_text_set(table->arena, &table->imb.settings, "gpu", "gpu");
}

static void read_comment(struct table *table, const char *comment)
{
    char word[64];
    if (sscanf(comment, "Benchmarking %63s", word) == 1) {
        read_title(table, word);
    } else if (strncmp(comment, "Intel", 5) == 0 && strstr(comment, "MPI Benchmark") != NULL) {
        read_banner(table, comment);
    } else if (strstr(comment, "Calling sequence was") != NULL) {
        table->imb.is_in_command = true;
    } else if (strstr(comment, "entering MPI_Finalize") != NULL) {
        table->imb.settings.count = 0;
    } else if (table->imb.is_in_command) {
        read_command(table, comment);
    } else if (table->tool == NULL && sscanf(comment, "Date : %63[^\n]", word) == 1) {
        const char *const date = date_parse(table->arena, word, &(struct error){0});
        table->file->date = date != NULL ? date : table->file->date;
    } else if (table->tool != &imb_tool) {
        return;
    } else if (sscanf(comment, "#processes = %9[0-9]", word) == 1 ||
               sscanf(comment, "( %*[0-9] groups of %9[0-9] processes", word) == 1) {
        table->ranks = strtoll(word, NULL, 10);
        if (sscanf(comment, "#processes = %*[0-9] (threads: %9[0-9]", word) == 1)
            table_set(table, "threads", arena_format(table->scratch, "%s threads", word));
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

static double seconds_of(const struct table *table, const char *figure,
                         const struct reading *reading)
{
    const double value = column_number(reading->columns, figure);
    const double directions = strcmp(table->operation, "bidirectional") == 0 ? 2 : 1;
    return strcmp(figure, "Msg/sec") == 0 ? directions * (double)reading->pairs / value
                                          : 1e-6 * value;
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

static bool read_row(struct table *table, struct texts words)
{
    /* A sample of ours is the slowest rank's time, so t_max is its counterpart. */
    const struct texts figures = TEXTS("t[usec]", "t_max[usec]", "t_pure[usec]", "Msg/sec");
    const char *const figure = table_first_heading(table, figures);
    const char *const failure = failure_in(words);
    const struct settings columns = table_columns(table, words, 0, table->headings.count);
    const bool in_pairs =
        strcmp(table->operation, "rate") == 0 || strcmp(table->operation, "bidirectional") == 0;
    struct reading reading = {.bytes = column_count(columns, "bytes"),
                              .pairs = in_pairs ? larger(1, table->ranks / 2) : 1,
                              .failure = column_number(columns, "defects") > 0 &&
                                                 words.count == table->headings.count
                                             ? "IMB's check found defects"
                                             : failure,
                              .columns = columns};
    reading.seconds = figure != NULL ? seconds_of(table, figure, &reading) : NAN;
    char group[32];
    snprintf(group, sizeof group, "group %lld", (long long)column_count(columns, "Group"));
    table_set(table, "group", settings_find(columns, "Group") != NULL ? group : NULL);
    return table_add_line(table, words, figure, reading);
}

const struct tool imb_tool = {"imb", read_comment, read_row, NULL};

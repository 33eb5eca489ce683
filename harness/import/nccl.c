/* The tables of nccl-tests. Each row has two measurements: out of place, and in place. */
#include "harness/import/table.h"

#include "common/numbers.h"
#include "common/text.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Longer names come before the names that they contain. */
static const struct collective {
    const char *letters, *operation;
    enum size_meaning size_meaning;
} COLLECTIVES[] = {{"reducescatter", "reduce_scatter", SIZE_FOR_ALL_RANKS},
                   {"allreduce", "allreduce", SIZE_FOR_ONE_RANK},
                   {"allgather", "allgather", SIZE_FOR_ALL_RANKS},
                   {"alltoallv", "alltoallv", SIZE_UNLIKE_OURS},
                   {"alltoall", "alltoall", SIZE_FOR_ALL_RANKS},
                   {"broadcast", "bcast", SIZE_FOR_ONE_RANK},
                   {"bcast", "bcast", SIZE_FOR_ONE_RANK},
                   {"sendrecv", "sendrecv", SIZE_FOR_ONE_RANK},
                   {"hypercube", "hypercube", SIZE_UNLIKE_OURS},
                   {"reduce", "reduce", SIZE_FOR_ONE_RANK},
                   {"gather", "gather", SIZE_FOR_ALL_RANKS},
                   {"scatter", "scatter", SIZE_FOR_ALL_RANKS}};

/* Takes the collective that the text names, in any letter case and with any marks between its
 * words. False if it names none, or several. Accepts NULL. */
static bool name_operation(struct table *table, const char *text)
{
    char *const letters = arena_text(table->scratch, text_or_empty(text));
    char *end = letters;
    for (const char *letter = letters; *letter != '\0'; letter++) {
        if (isalpha((unsigned char)*letter))
            *end++ = (char)tolower((unsigned char)*letter);
    }
    *end = '\0';
    const struct collective *named = NULL;
    for (const struct collective *it = COLLECTIVES; it < COLLECTIVES + COUNT_OF(COLLECTIVES);
         it++) {
        for (char *found = letters; (found = strstr(found, it->letters)) != NULL; named = it) {
            if (named != NULL && named != it)
                return false;
            memset(found, ' ', strlen(it->letters));
        }
    }
    if (named != NULL) {
        utf8_copy(table->operation, sizeof table->operation, named->operation);
        table->size_meaning = named->size_meaning;
    }
    return named != NULL;
}

/* Old versions do not name the collective. */
static void start_unnamed(struct table *table)
{
    table_start(table, &nccl_tool);
    const char *program = NULL;
    const struct texts words = words_of_line(table->scratch, text_or_empty(table->command));
    FOR_EACH_POINTER (const char, word, words)
        program = strstr(word, "_perf") != NULL && program == NULL ? basename(word) : program;
    if (!name_operation(table, named_text(table->file->settings, "op")) &&
        !name_operation(table, program))
        name_operation(table, basename(table->file->name));
}

/* A split run has several groups of one size. Jobs that print together repeat the same ranks. */
static void read_device(struct table *table, const char *comment)
{
    const struct texts words = words_of_line(table->scratch, comment);
    const int64_t group = texts_find(words, "Group") + 1;
    const int64_t host = texts_find(words, "on") + 1;
    if (host == 0 || host == words.count)
        return;
    APPEND(table->arena, &table->nccl.hosts, arena_text(table->arena, words.items[host]));
    const char *const rank = words.items[1];
    index_add(table->arena, &table->nccl.listed, rank);
    table->nccl.highest = larger(table->nccl.highest, strtoll(rank, NULL, 10));
    table->nccl.is_abridged |= !word_is_number(rank) || strstr(comment + 1, "Rank ") != NULL;
    if (group > 0 && group < words.count && strcmp(words.items[group], "0") != 0)
        return;
    index_add(table->arena, &table->nccl.ranks, rank);
    table->nccl.devices++;
}

/* 0 if the list of devices has gaps, so that it does not tell. */
static int64_t count_ranks(const struct nccl_state *state)
{
    return !state->is_abridged && state->highest == state->listed.count - 1 ? state->ranks.count
                                                                            : 0;
}

static void read_comment(struct table *table, const char *comment)
{
    const bool is_ours = table->tool == &nccl_tool;
    const bool has_headings = is_ours && table->headings.count > 0;
    if (strncmp(comment, "Collective test starting", 24) == 0) {
        table_start(table, &nccl_tool);
        if (!name_operation(table, comment + 24)) {
            sscanf(comment + 24, ": %95[A-Za-z0-9_]", table->operation);
            table->size_meaning = SIZE_UNLIKE_OURS;
        }
    } else if (strncmp(comment, "nThread ", 8) == 0 && (!is_ours || has_headings)) {
        start_unnamed(table);
    } else if (strncmp(comment, "size ", 5) == 0 && strstr(comment, "algbw") != NULL) {
        table_finish(table);
        if (!is_ours)
            start_unnamed(table);
        table->headings = words_of_line(table->arena, comment);
    } else if (is_ours && strncmp(comment, "Rank ", 5) == 0) {
        read_device(table, comment);
    } else if (is_ours && !has_headings && table->nccl.devices > 0 &&
               strncmp(comment, "..", 2) == 0) {
        table->nccl.is_abridged = true;
    } else if (is_ours && strstr(comment, "Out of bounds") && strstr(comment, "FAILED")) {
        table_finish(table);
        /* Old versions print only the size of each row's error. */
        FOR_EACH_POINTER (struct row, row, table->unjudged) {
            row->status = STATUS_FAILED;
            row->reason = "nccl-tests found wrong values in this run";
        }
    }
}

/* The next column from `from` on that starts a measurement, or the number of columns. */
static int64_t next_time(const struct table *table, int64_t from)
{
    while (from < table->headings.count && strcmp(table->headings.items[from], "time") != 0 &&
           strcmp(table->headings.items[from], "cputime") != 0)
        from++;
    return from;
}

/* float and sum are the defaults, and root 0 is. */
static void set_from_columns(struct table *table, struct settings common)
{
    const char *const type = column_text(common, "type");
    const char *const reduction = column_text(common, "redop");
    const bool is_usual =
        reduction == NULL || !strcmp(reduction, "sum") || !strcmp(reduction, "none");
    char root[32];
    snprintf(root, sizeof root, "root %lld", (long long)column_count(common, "root"));
    table_set(table, "type", strcmp(text_or_empty(type), "float") != 0 ? type : NULL);
    table_set(table, "redop", is_usual ? NULL : reduction);
    table_set(table, "root", column_count(common, "root") > 0 ? root : NULL);
}

/* A measurement is a time, two bandwidths and a check, which is N/A if it was not made. */
static bool is_measurement(struct texts words, int64_t first)
{
    return words.count >= first + 4 && word_is_number(words.items[first + 1]) &&
           word_is_number(words.items[first + 2]) &&
           (word_is_number(words.items[first + 3]) || strcmp(words.items[first + 3], "N/A") == 0);
}

static void add_row(struct table *table, struct texts words)
{
    const int64_t count = table->headings.count;
    int64_t first = next_time(table, 0);
    const struct settings common = table_columns(table, words, 0, first);
    const int64_t size = column_count(common, "size");
    /* A time stamp at the end has two words. */
    const bool fits = words.count <= count + (texts_find(table->headings, "timestamp") >= 0);
    if (*table->operation == '\0')
        table->file->refusal =
            "this version of nccl-tests does not print its collective: add it, as in op=allreduce";
    table->ranks = count_ranks(&table->nccl);
    if (table->nccl.devices % larger(1, table->ranks) != 0)
        table->file->refusal = "it mixes the lines of jobs of different sizes";
    /* Sizes below one element for each rank show as 0, and move nothing. */
    for (int in_place = 0; size > 0 && in_place < 2 && first < count; in_place++) {
        const int64_t end = next_time(table, first + 1);
        const char *const time = table->headings.items[first];
        struct settings columns = table_columns(table, words, first, end - first);
        FOR_EACH (const struct setting, column, common)
            settings_set(table->scratch, &columns, column->name, column->value);
        set_from_columns(table, common);
        table_set(table, "clock", strcmp(time, "time") != 0 ? time : NULL);
        table_set(table, "place", in_place ? "in-place" : NULL);
        const bool is_whole = fits && is_measurement(words, first);
        table_add(table,
                  (struct reading){.bytes = size,
                                   .seconds = is_whole ? 1e-6 * column_number(columns, time) : NAN,
                                   .failure = is_whole && column_number(columns, "#wrong") > 0
                                                  ? "nccl-tests found wrong values"
                                                  : NULL,
                                   .awaits_verdict = settings_find(columns, "error") != NULL,
                                   .columns = columns});
        first = end;
    }
}

static void finish(struct table *table)
{
    const int line = table->line;
    table->line = table->nccl.row_line;
    if (table->nccl.row.count > 0)
        add_row(table, table->nccl.row);
    table->nccl.row.count = 0;
    table->line = line;
}

/* What stands before HOST:PID:THREAD in one word; "?" if there is no telling. */
static const char *before_host(struct table *table, const char *word)
{
    const size_t length = strcspn(word, ":");
    size_t longest = 0;
    FOR_EACH_POINTER (const char, host, table->nccl.hosts) {
        const size_t letters = strlen(host);
        if (letters > longest && letters <= length &&
            strncmp(word + length - letters, host, letters) == 0)
            longest = letters;
    }
    if (longest > 0)
        return arena_format(table->scratch, "%.*s", (int)(length - longest), word);
    const struct texts usual = TEXTS("-1", "0", "N/A", "sum", "none");
    FOR_EACH_POINTER (const char, start, usual) {
        if (strncmp(word, start, strlen(start)) == 0)
            return start;
    }
    return "?";
}

/* A row is printed in three pieces, and NCCL's log may follow each without even a space. */
static struct texts without_log(struct table *table, struct texts words)
{
    const int64_t host = texts_find(words, "NCCL") - 2;
    if (host < 0 || strchr(words.items[host], ':') == NULL)
        return words;
    words.count = host;
    const char *const last = host > 0 ? before_host(table, words.items[host]) : "";
    if (*last != '\0')
        words.items[words.count++] = last;
    return words;
}

static bool starts_row(struct texts words)
{
    return words.count >= 3 && word_is_number(words.items[0]) && word_is_number(words.items[1]) &&
           islower((unsigned char)*words.items[2]) && !word_is_number(words.items[2]);
}

/* Whether the row so far ends where a measurement starts, but for a blank reduction. */
static bool awaits_measurement(const struct table *table)
{
    const int64_t count = table->nccl.row.count;
    const int64_t next = count + (count == texts_find(table->headings, "redop"));
    return count > 0 && next_time(table, next) == next;
}

static bool read_row(struct table *table, struct texts words)
{
    struct texts *const row = &table->nccl.row;
    words = without_log(table, words);
    if (starts_row(words) && words.count >= next_time(table, 0) - 1) {
        finish(table);
        table->nccl.row_line = table->line;
    } else if (words.count < 4 || !word_is_number(words.items[0]) ||
               !word_is_number(words.items[1]) || !awaits_measurement(table)) {
        return false;
    }
    FOR_EACH_POINTER (const char, word, words) {
        /* Old versions leave the reduction blank where there is none. */
        if (row->count == texts_find(table->headings, "redop") && word_is_number(word))
            APPEND(table->arena, row, "none");
        APPEND(table->arena, row, arena_shared_text(table->arena, word));
    }
    if (row->count >= table->headings.count)
        finish(table);
    return true;
}

const struct tool nccl_tool = {"nccl", read_comment, read_row, finish};

/* The tables of nccl-tests. Each row has two measurements: out of place, and in place. */
#include "harness/import/table.h"

#include "common/numbers.h"
#include "common/text.h"

#include <math.h>
#include <string.h>

/* Longer names come before the names that they contain. */
static const struct collective {
    const char *program, *operation;
    bool counts_all_ranks; /* its size is that of all ranks' parts together */
} COLLECTIVES[] = {{"all_reduce", "allreduce", false}, {"reduce_scatter", "reduce_scatter", false},
                   {"all_gather", "allgather", true},  {"alltoallv", "alltoallv", false},
                   {"alltoall", "alltoall", true},     {"broadcast", "bcast", false},
                   {"sendrecv", "sendrecv", false},    {"hypercube", "hypercube", false},
                   {"reduce", "reduce", false},        {"gather", "gather", true},
                   {"scatter", "scatter", true}};

static void name_operation(struct table *table, const char *text)
{
    utf8_copy(table->operation, sizeof table->operation, "unnamed");
    for (size_t i = COUNT_OF(COLLECTIVES); i-- > 0;) {
        if (strstr(text, COLLECTIVES[i].program) || strstr(text, COLLECTIVES[i].operation))
            utf8_copy(table->operation, sizeof table->operation, COLLECTIVES[i].operation);
    }
}

/* Old versions print only the size of each row's error, and give their verdict at the end. */
static void fail_rows_without_verdict(const struct table *table)
{
    for (int64_t i = table->first_row; i < table->rows->count; i++) {
        struct row *const row = table->rows->items[i];
        if (row->awaits_verdict) {
            row->status = STATUS_FAILED;
            row->reason = "nccl-tests found wrong values in this run";
        }
    }
}

static void read_comment(struct table *table, const char *comment)
{
    const bool is_started = table->tool == &nccl_tool && table->headings.count == 0;
    if (strncmp(comment, "Collective test starting", 24) == 0) {
        table_start(table, &nccl_tool);
        name_operation(table, comment + 24);
    } else if (strncmp(comment, "nThread ", 8) == 0 && !is_started) {
        table_start(table, &nccl_tool); /* old versions do not name the collective */
        name_operation(table, basename(table->file_name));
    } else if (strncmp(comment, "size ", 5) == 0 && strstr(comment, "algbw") != NULL) {
        if (table->tool != &nccl_tool) {
            table_start(table, &nccl_tool);
            name_operation(table, basename(table->file_name));
        }
        table->headings = words_of_line(table->arena, comment);
    } else if (table->tool == &nccl_tool && strncmp(comment, "Rank ", 5) == 0) {
        char group[16] = "0"; /* split runs have several groups of one size */
        sscanf(comment, "Rank %*s Group %15s", group);
        table->ranks += strcmp(group, "0") == 0;
    } else if (table->tool == &nccl_tool && strstr(comment, "Out of bounds") &&
               strstr(comment, "FAILED")) {
        fail_rows_without_verdict(table);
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

static int64_t bytes_for_one_rank(const struct table *table, int64_t size)
{
    for (size_t i = 0; i < COUNT_OF(COLLECTIVES); i++) {
        if (strcmp(COLLECTIVES[i].operation, table->operation) == 0 &&
            COLLECTIVES[i].counts_all_ranks)
            return size / larger(1, table->ranks);
    }
    return size;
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
    table_set(table, "type", strcmp(type, "float") != 0 ? type : NULL);
    table_set(table, "redop", is_usual ? NULL : reduction);
    table_set(table, "root", column_count(common, "root") > 0 ? root : NULL);
}

static void read_row(struct table *table, struct texts words)
{
    const int64_t count = table->headings.count;
    int64_t first = next_time(table, 0);
    const struct settings common = table_columns(table, words, 0, first);
    const int64_t size = column_count(common, "size");
    /* Sizes below one element for each rank show as 0, and move nothing. */
    const bool is_row = size > 0 && column_text(common, "type") != NULL;
    for (int in_place = 0; is_row && in_place < 2 && first < count; in_place++) {
        const int64_t end = next_time(table, first + 1);
        const char *const time = table->headings.items[first];
        struct settings columns = table_columns(table, words, first, end - first);
        FOR_EACH (const struct setting, column, common)
            settings_set(&table->scratch, &columns, column->name, column->value);
        set_from_columns(table, common);
        table_set(table, "clock", strcmp(time, "time") != 0 ? time : NULL);
        table_set(table, "place", in_place ? "in-place" : NULL);
        const bool is_whole = words.count >= end && !isnan(column_number(columns, "busbw"));
        table_add(table,
                  (struct reading){.bytes = bytes_for_one_rank(table, size),
                                   .seconds = is_whole ? 1e-6 * column_number(columns, time) : NAN,
                                   .failure = column_number(columns, "#wrong") > 0
                                                  ? "nccl-tests found wrong values"
                                                  : NULL,
                                   .awaits_verdict = settings_find(columns, "error") != NULL,
                                   .columns = columns});
        first = end;
    }
}

const struct tool nccl_tool = {"nccl", read_comment, read_row};

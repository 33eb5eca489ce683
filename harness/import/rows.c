#include "harness/import/rows.h"

#include "common/memory.h"
#include "common/numbers.h"
#include "common/text.h"
#include "harness/import/table.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const struct tool *const TOOLS[] = {&osu_tool, &imb_tool, &nccl_tool};

/* The operations for which these tools' sizes and times mean the same as ours. */
static const char *const SHARED_OPERATIONS[] = {"allreduce", "bcast",  "allgather",     "alltoall",
                                                "barrier",   "reduce", "gather",        "scatter",
                                                "put",       "get",    "bidirectional", "rate"};

void table_start(struct table *table, const struct tool *tool)
{
    table->tool = tool;
    table->operation[0] = '\0';
    table->mode = NULL;
    table->ranks = 0;
    table->first_row = json_array_size(table->rows);
    json_object_clear(table->settings);
    json_array_clear(table->headings);
}

void table_set(struct table *table, const char *name, const char *words)
{
    if (words != NULL)
        json_object_set_new(table->settings, name, text_json(words));
    else
        json_object_del(table->settings, name);
}

json_t *words_of_line(const char *line)
{
    json_t *const words = json_array();
    char *const copy = text_format("%s", line);
    char *rest = NULL;
    for (const char *word = strtok_r(copy, " \t", &rest); word; word = strtok_r(NULL, " \t", &rest))
        json_array_append_new(words, text_json(word));
    free(copy);
    return words;
}

json_t *table_columns(const struct table *table, const json_t *words, size_t first, size_t count)
{
    json_t *const columns = json_object();
    for (size_t i = first; i < first + count; i++) {
        const char *const word = json_string_value(json_array_get(words, i));
        const char *const heading = json_string_value(json_array_get(table->headings, i));
        if (word == NULL || heading == NULL)
            break;
        char *end = NULL;
        const double number = strtod(word, &end);
        json_object_set_new(columns, heading,
                            *end == '\0' && isfinite(number) ? json_real(number) : text_json(word));
    }
    return columns;
}

double column_number(const json_t *columns, const char *heading)
{
    const json_t *const value = json_object_get(columns, heading);
    return json_is_number(value) ? json_number_value(value) : NAN;
}

int64_t column_count(const json_t *columns, const char *heading)
{
    const double value = column_number(columns, heading);
    return value >= 0 && value < 1e15 && value == floor(value) ? (int64_t)value : NO_SIZE;
}

static void name_our_case(const struct table *table, json_t *row)
{
    json_t *const keys = json_object_get(row, "keys");
    const bool is_pingpong = strcmp(table->operation, "pingpong") == 0;
    if (table->mode == NULL && (is_pingpong || strcmp(table->operation, "stream") == 0)) {
        json_object_set_new(row, "benchmark", json_string("intercube"));
        json_object_update_new(keys, json_pack("{s:s, s:s, s:s}", "transport", "mpi", "pattern",
                                               table->operation, "ranks", "1"));
    }
    for (size_t i = 0; i < COUNT_OF(SHARED_OPERATIONS); i++) {
        if (strcmp(table->operation, SHARED_OPERATIONS[i]) != 0)
            continue;
        json_object_set_new(row, "benchmark", json_string("mpi"));
        json_object_update_new(
            keys, json_pack("{s:s, s:s*}", "op", table->operation, "mode", table->mode));
    }
}

void table_add(struct table *table, struct reading reading)
{
    json_t *const tool = json_pack("[s]", table->tool->name);
    const char *name = NULL;
    json_t *words = NULL;
    json_object_foreach (table->settings, name, words)
        json_array_append(tool, words);
    char *const tool_text = text_join(tool, " ");
    char *const origin = text_format("%s:%d", table->file_name, table->line);
    char *const operation = text_format("%s%s%s", table->operation, table->mode ? "_" : "",
                                        table->mode ? table->mode : "");
    const bool is_zero =
        reading.failure == NULL && (reading.seconds == 0 || isinf(reading.seconds));
    const bool good =
        reading.failure == NULL && !is_zero && reading.seconds > 1e-15 && reading.seconds < 1e15;
    json_t *const row = json_pack(
        "{s:{}, s:o, s:o, s:o, s:o, s:s, s:s?}", "keys", "operation", text_json(operation), "tool",
        text_json(tool_text), "origin", text_json(origin), "columns", reading.columns, "status",
        good      ? "ok"
        : is_zero ? "skipped"
                  : "failed",
        "reason",
        good              ? NULL
        : is_zero         ? "the table has a zero in place of a measurement"
        : reading.failure ? reading.failure
                          : "the row is cut short, or has no valid number");
    json_t *const keys = json_object_get(row, "keys");
    if (reading.bytes != NO_SIZE)
        json_object_set_new(keys, "bytes", json_sprintf("%lld", (long long)reading.bytes));
    if (table->ranks > 0)
        json_object_set_new(keys, "ranks", json_sprintf("%lld", (long long)table->ranks));
    if (good)
        json_object_update_new(
            row,
            json_pack("{s:f, s:f, s:s}", "seconds", reading.seconds, "amount",
                      reading.bytes > 0 ? (double)reading.bytes * (double)larger(1, reading.pairs)
                                        : 1.0,
                      "unit", reading.bytes > 0 ? "B/s" : "calls/s"));
    name_our_case(table, row);
    json_array_append_new(table->rows, row);
    json_decref(tool);
    free(operation);
    free(origin);
    free(tool_text);
}

/* Drops spaces, and the rank that `srun --label` puts before each line. */
static char *content_of(char *line)
{
    line += strspn(line, " \t");
    const size_t digits = strspn(line, "0123456789");
    if (digits > 0 && line[digits] == ':' && line[digits + 1] == ' ')
        line += digits + 2;
    return line + strspn(line, " \t");
}

/* Lines that are neither comments nor rows, such as a job's other output, are passed over. */
static void read_line(struct table *table, const char *line)
{
    const bool is_comment = *line == '#' || strncmp(line, "Group ", 6) == 0; /* IMB's headings */
    for (size_t i = 0; is_comment && i < COUNT_OF(TOOLS); i++)
        TOOLS[i]->read_comment(table, *line == '#' ? line + 1 + strspn(line + 1, " \t") : line);
    const size_t length = strspn(line, "0123456789.");
    if (length == 0 || strchr(" \t", line[length]) == NULL || table->tool == NULL ||
        json_array_size(table->headings) == 0)
        return;
    json_t *const words = words_of_line(line);
    table->tool->read_row(table, words);
    json_decref(words);
}

bool rows_read(char *text, const char *file_name, json_t *rows, struct error *error)
{
    struct table table = {
        .settings = json_object(), .headings = json_array(), .file_name = file_name, .rows = rows};
    const size_t before = json_array_size(rows);
    text_blank_invisibles(text);
    char *const copy = text_format("%s", text);
    for (char *line = copy; *line != '\0';) {
        char *const end = line + strcspn(line, "\r\n");
        char *const next = end + (*end != '\0') + (end[0] == '\r' && end[1] == '\n');
        *end = '\0';
        table.line++;
        read_line(&table, content_of(line));
        line = next;
    }
    free(copy);
    json_decref(table.settings);
    json_decref(table.headings);
    if (table.tool == NULL)
        return csv_read(text, file_name, rows, error);
    return json_array_size(rows) > before ||
           FAIL(error, "%s is from %s, but has no table of times or bandwidths that headroom knows",
                file_name, table.tool->name);
}

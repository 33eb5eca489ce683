#include "harness/import/rows.h"

#include "common/numbers.h"
#include "common/text.h"
#include "harness/import/table.h"

#include <inttypes.h>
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
    table->first_row = table->rows->count;
    table->settings.count = 0;
    table->headings.count = 0;
}

void table_set(struct table *table, const char *name, const char *words)
{
    if (words != NULL)
        named_text_set(table->arena, &table->settings, name, storable_text(table->arena, words));
    else
        named_text_remove(&table->settings, name);
}

void named_text_remove(struct named_texts *list, const char *name)
{
    int64_t kept = 0;
    FOR_EACH (const struct named_text, item, *list) {
        if (strcmp(item->name, name) != 0)
            list->items[kept++] = *item;
    }
    list->count = kept;
}

char *storable_text(struct arena *arena, const char *text)
{
    json_t *const storable = text_json(text);
    char *const copy = arena_text(arena, json_string_value(storable));
    json_decref(storable);
    return copy;
}

struct texts words_of_line(struct arena *arena, const char *line)
{
    struct texts words = {0};
    char *rest = NULL;
    for (const char *word = strtok_r(arena_text(arena, line), " \t", &rest); word != NULL;
         word = strtok_r(NULL, " \t", &rest))
        APPEND(arena, &words, storable_text(arena, word));
    return words;
}

bool words_are_prose(struct texts words)
{
    return strspn(words.items[words.count > 1], "0123456789") == 0;
}

struct settings table_columns(struct table *table, struct texts words, int64_t first, int64_t count)
{
    struct settings columns = {0};
    for (int64_t i = first; i < first + count && i < words.count; i++) {
        char *end = NULL;
        const double number = strtod(words.items[i], &end);
        settings_set(&table->scratch, &columns, table->headings.items[i],
                     *end == '\0' && isfinite(number) ? real_value(number)
                                                      : text_value(words.items[i]));
    }
    return columns;
}

double column_number(struct settings columns, const char *heading)
{
    const struct value *const value = settings_find(columns, heading);
    return value != NULL && value->type == VALUE_REAL ? value->number : NAN;
}

int64_t column_count(struct settings columns, const char *heading)
{
    const double value = column_number(columns, heading);
    return value >= 0 && value < 1e15 && value == floor(value) ? (int64_t)value : NO_SIZE;
}

const char *column_text(struct settings columns, const char *heading)
{
    const struct value *const value = settings_find(columns, heading);
    return value != NULL ? value->text : NULL;
}

struct carried columns_carry(struct arena *arena, struct settings columns)
{
    return carry(arena, json_pack("{s:o}", "columns", codec_write(&SETTINGS_CODEC, &columns)));
}

static void name_our_case(const struct table *table, struct row *row)
{
    struct arena *const arena = table->arena;
    const bool is_pingpong = strcmp(table->operation, "pingpong") == 0;
    if (table->mode == NULL && (is_pingpong || strcmp(table->operation, "stream") == 0)) {
        row->benchmark = "intercube";
        named_text_set(arena, &row->keys, "transport", "mpi");
        named_text_set(arena, &row->keys, "pattern", row->operation);
        named_text_set(arena, &row->keys, "ranks", "1");
    }
    for (size_t i = 0; i < COUNT_OF(SHARED_OPERATIONS); i++) {
        if (strcmp(table->operation, SHARED_OPERATIONS[i]) != 0)
            continue;
        row->benchmark = "mpi";
        named_text_set(arena, &row->keys, "op", SHARED_OPERATIONS[i]);
        if (table->mode != NULL)
            named_text_set(arena, &row->keys, "mode", table->mode);
    }
}

static void judge(struct row *row, const struct reading *reading)
{
    const double seconds = reading->seconds;
    row->status = STATUS_FAILED;
    if (reading->failure != NULL) {
        row->reason = reading->failure;
    } else if (seconds == 0 || isinf(seconds)) {
        row->status = STATUS_SKIPPED;
        row->reason = "the table has a zero in place of a measurement";
    } else if (seconds > 1e-15 && seconds < 1e15) {
        row->status = STATUS_OK;
        row->seconds = seconds;
        row->amount =
            reading->bytes > 0 ? (double)reading->bytes * (double)larger(1, reading->pairs) : 1;
        row->unit = reading->bytes > 0 ? "B/s" : "calls/s";
    } else {
        row->reason = "the row is cut short, or has no valid number";
    }
}

void table_add(struct table *table, struct reading reading)
{
    struct arena *const arena = table->arena;
    struct texts tool = TEXTS(table->tool->name);
    FOR_EACH (const struct named_text, setting, table->settings)
        APPEND(&table->scratch, &tool, setting->text);
    const char *const operation =
        table->mode != NULL ? arena_format(&table->scratch, "%s_%s", table->operation, table->mode)
                            : table->operation;
    struct row *const row =
        NEW(arena, struct row, .benchmark = "", .operation = storable_text(arena, operation),
            .tool = texts_join(arena, tool, " "), .details = columns_carry(arena, reading.columns),
            .awaits_verdict = reading.awaits_verdict, .file_name = table->file_name,
            .line = table->line);
    if (reading.bytes != NO_SIZE)
        named_text_set(arena, &row->keys, "bytes", arena_format(arena, "%" PRId64, reading.bytes));
    if (table->ranks > 0)
        named_text_set(arena, &row->keys, "ranks", arena_format(arena, "%" PRId64, table->ranks));
    judge(row, &reading);
    name_our_case(table, row);
    APPEND(arena, table->rows, row);
}

/* Drops spaces, and the rank that `srun --label` puts before each line. */
static const char *content_of(const char *line)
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
    if (length > 0 && strchr(" \t", line[length]) != NULL && table->headings.count > 0)
        table->tool->read_row(table, words_of_line(&table->scratch, line));
}

bool rows_read(struct arena *arena, char *text, const char *file_name, struct rows *rows,
               struct error *error)
{
    struct table table = {.arena = arena, .file_name = file_name, .rows = rows};
    const int64_t before = rows->count;
    text_blank_invisibles(text);
    for (const char *line = text; *line != '\0';) {
        const char *const end = line + strcspn(line, "\r\n");
        char *const copy = arena_allocate(&table.scratch, end - line + 1, 1);
        table.line++;
        read_line(&table, content_of(memcpy(copy, line, (size_t)(end - line))));
        arena_release(&table.scratch);
        line = end + (*end != '\0') + (end[0] == '\r' && end[1] == '\n');
    }
    if (table.tool == NULL)
        return csv_read(arena, text, file_name, rows, error);
    return rows->count > before ||
           FAIL(error, "%s is from %s, but has no table of times or bandwidths that headroom knows",
                file_name, table.tool->name);
}

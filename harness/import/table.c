#include "harness/import/table.h"

#include "common/numbers.h"
#include "common/quantity.h"
#include "common/text.h"

#include <ctype.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define USUAL_DECIMALS 2

void table_finish(struct table *table)
{
    if (table->tool != NULL && table->tool->finish != NULL)
        table->tool->finish(table);
}

void table_start(struct table *table, const struct tool *tool)
{
    table_finish(table);
    table->tool = tool;
    table->operation[0] = '\0';
    table->mode = NULL;
    table->ranks = 0;
    table->size_meaning = SIZE_FOR_ONE_RANK;
    table->nccl = (struct nccl_state){0};
    table->unjudged.count = 0;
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

const char *table_first_heading(const struct table *table, struct texts choices)
{
    FOR_EACH_POINTER (const char, choice, choices) {
        if (texts_find(table->headings, choice) >= 0)
            return choice;
    }
    return NULL;
}

void file_leave_out(struct tool_file *file, int line)
{
    if (file->left_out++ == 0)
        file->first_left_out = line;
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

struct texts words_of_line(struct arena *arena, const char *line)
{
    struct texts words = {0};
    char *rest = NULL;
    for (const char *word = strtok_r(arena_text(arena, line), " \t", &rest); word != NULL;
         word = strtok_r(NULL, " \t", &rest))
        APPEND(arena, &words, storable_text(arena, word));
    return words;
}

bool word_is_number(const char *word)
{
    char *end = NULL;
    return !isnan(strtod(word, &end)) && end > word && *end == '\0';
}

struct settings table_columns(struct table *table, struct texts words, int64_t first, int64_t count)
{
    struct settings columns = {0};
    for (int64_t i = first; i < first + count && i < words.count && i < table->headings.count;
         i++) {
        char *end = NULL;
        const double number = strtod(words.items[i], &end);
        settings_set(table->scratch, &columns, table->headings.items[i],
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

/* imported_run_build asks `mpi` whether it has such an operation. */
static void name_our_case(const struct table *table, struct row *row)
{
    struct arena *const arena = table->arena;
    const char *const operation = storable_text(arena, table->operation);
    if (table->mode == NULL && (!strcmp(operation, "pingpong") || !strcmp(operation, "stream"))) {
        row->benchmark = "intercube";
        named_text_set(arena, &row->keys, "transport", "mpi");
        named_text_set(arena, &row->keys, "pattern", operation);
        named_text_set(arena, &row->keys, "ranks", "1");
        return;
    }
    row->benchmark = "mpi";
    named_text_set(arena, &row->keys, "op", operation);
    if (table->mode != NULL)
        named_text_set(arena, &row->keys, "mode", table->mode);
}

/* Makes the size one that goes from one rank to one other. False if that cannot be done. */
static bool convert_size(const struct table *table, int64_t *bytes)
{
    if (table->size_meaning != SIZE_FOR_ALL_RANKS)
        return table->size_meaning == SIZE_FOR_ONE_RANK;
    int64_t ranks = table->ranks;
    const char *const given = text_or_empty(named_text(table->file->settings, "ranks"));
    if ((ranks == 0 && !parse_size(given, &ranks, &(struct error){0})) || ranks == 0 ||
        *bytes % ranks != 0)
        return false;
    *bytes /= ranks;
    return true;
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
    const bool is_like_ours = convert_size(table, &reading.bytes);
    struct texts tool = TEXTS(table->tool->name);
    FOR_EACH (const struct named_text, setting, table->settings)
        APPEND(table->scratch, &tool, setting->text);
    const char *const operation =
        table->mode != NULL ? arena_format(table->scratch, "%s_%s", table->operation, table->mode)
                            : table->operation;
    struct row *const row =
        NEW(arena, struct row, .benchmark = "", .operation = storable_text(arena, operation),
            .tool = texts_join(arena, tool, " "), .details = columns_carry(arena, reading.columns),
            .file_name = table->file->name, .line = table->line);
    if (reading.bytes != NO_SIZE)
        named_text_set(arena, &row->keys, "bytes", arena_format(arena, "%" PRId64, reading.bytes));
    if (table->ranks > 0)
        named_text_set(arena, &row->keys, "ranks", arena_format(arena, "%" PRId64, table->ranks));
    judge(row, &reading);
    if (is_like_ours)
        name_our_case(table, row);
    APPEND(arena, table->rows, row);
    if (reading.awaits_verdict)
        APPEND(arena, &table->unjudged, row);
}

static int64_t decimals_of(const char *word)
{
    const char *const point = strchr(word, '.');
    return point != NULL ? (int64_t)strspn(point + 1, "0123456789") : 0;
}

/* The tools print a fixed number of decimals, so a number with fewer has lost its end. */
static bool has_lost_digits(const struct table *table, const char *word)
{
    if (table->line_is_open)
        return decimals_of(word) < larger(table->last_decimals, USUAL_DECIMALS);
    return decimals_of(word) == 0 && table->row_count > 0 && table->last_decimals > 0;
}

bool table_add_line(struct table *table, struct texts words, const char *figure,
                    struct reading reading)
{
    const bool has_sizes = table_first_heading(table, TEXTS("Size", "bytes")) != NULL;
    const bool is_prose = words.count > 1 && !isdigit((unsigned char)*words.items[1]) &&
                          strcasestr(words.items[1], "nan") == NULL &&
                          !word_is_number(words.items[1]);
    if (figure == NULL || !word_is_number(words.items[0]) ||
        (is_prose && reading.failure == NULL) || (has_sizes && reading.bytes == NO_SIZE))
        return false;
    if (!has_sizes && table->row_count > 0 && texts_find(table->headings, "Group") < 0)
        return false; /* a table without sizes has one row */
    const char *const last = words.items[words.count - 1];
    const bool is_whole =
        words.count == table->headings.count && !isnan(reading.seconds) &&
        !(texts_find(table->headings, figure) == words.count - 1 && has_lost_digits(table, last));
    const bool is_due = table->row_count == 0 || reading.bytes == larger(1, 2 * table->last_size) ||
                        (table->line_is_open && reading.bytes > table->last_size);
    if (!is_whole && !is_due && reading.failure == NULL)
        return false;
    table->row_count++;
    table->last_size = reading.bytes;
    if (is_whole)
        table->last_decimals = decimals_of(last);
    else
        reading.seconds = NAN;
    table_add(table, reading);
    return true;
}

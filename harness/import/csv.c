/* A plain CSV file: a line of headings, and then one launch of one case on each line. */
#include "harness/import/table.h"

#include "common/text.h"
#include "harness/import/csv_figures.h"
#include "harness/import/dates.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>

#define MAX_TITLE_LINES 100

struct reader {
    struct arena *arena;
    struct arena scratch; /* lasts for one row */
    struct tool_file *file;
    const char *next;
    char separator;
    int line;
    struct texts headings; /* in lower case */
    const char *repeated_heading;
    struct number_style style;
};

/* Unquotes it, and drops the spaces around it. */
static const char *read_field(struct reader *it)
{
    const char *letter = it->next += strspn(it->next, " ");
    for (bool quoted = false; *it->next != '\0'; it->next++) {
        if (!quoted && (*it->next == it->separator || *it->next == '\r' || *it->next == '\n'))
            break;
        it->line += *it->next == '\n';
        quoted ^= *it->next == '"';
    }
    char *const field = arena_allocate(&it->scratch, it->next - letter + 1, 1);
    char *end = field;
    for (bool quoted = false; letter < it->next; letter++) {
        if (*letter != '"' || (quoted && letter[1] == '"' && ++letter))
            *end++ = *letter;
        else
            quoted = !quoted;
    }
    while (end > field && isspace((unsigned char)end[-1]))
        *--end = '\0';
    return storable_text(&it->scratch, field);
}

/* A row may be numbered, as #1. A comment with a row's fields is counted as left out. */
static bool pass_comment(struct reader *it)
{
    if (*it->next != '#' || isdigit((unsigned char)it->next[1]))
        return false;
    int64_t fields = 1;
    for (const char *letter = it->next; strchr("\r\n", *letter) == NULL; letter++)
        fields += *letter == it->separator;
    if (fields > 1 && fields == it->headings.count)
        file_leave_out(it->file, it->line);
    return true;
}

/* The fields of the next line that is not empty; none at the end. */
static struct texts read_fields(struct reader *it, bool with_comments)
{
    for (;; it->next += strcspn(it->next, "\r\n")) {
        for (; *it->next != '\0' && strchr(" \r\n", *it->next) != NULL; it->next++)
            it->line += *it->next == '\n' || (*it->next == '\r' && it->next[1] != '\n');
        if (*it->next == '\0')
            return (struct texts){0};
        if ((with_comments || !pass_comment(it)) &&
            strchr("\r\n", it->next[strspn(it->next, ",;\t ")]) == NULL)
            break;
    }
    it->next += with_comments && *it->next == '#';
    if (it->separator == '\0') {
        const char found = it->next[strcspn(it->next, ",;\t\r\n")];
        it->separator = (char)(found == ';' || found == '\t' ? found : ',');
    }
    struct texts fields = {0};
    do
        APPEND(&it->scratch, &fields, read_field(it));
    while (*it->next == it->separator && ++it->next);
    return fields;
}

/* Keeps a field that is a key, or that names the row's benchmark, tool or reason. */
static void take_field(const struct reader *it, const char *heading, const char *field,
                       struct row *row)
{
    /* The last four only number the repeats. */
    const struct texts not_keys =
        TEXTS("seconds", "rate", "amount", "unit", "status", "launch", "run", "repeat", "trial");
    if (*field == '\0' || texts_find(not_keys, heading) >= 0)
        return;
    char *const text = arena_text(it->arena, field);
    const size_t digits = strspn(text, "0123456789");
    if (digits > 0 && strcmp(text + digits, ".0") == 0)
        text[digits] = '\0'; /* data-frame libraries write whole numbers as 256.0 */
    if (strcmp(heading, "benchmark") == 0)
        row->benchmark = text;
    else if (strcmp(heading, "tool") == 0)
        row->tool = text;
    else if (strcmp(heading, "reason") == 0)
        row->reason = text;
    else
        APPEND(it->arena, &row->keys, (struct named_text){heading, text});
}

static bool fill_row(struct reader *it, struct texts fields, struct row *row, struct error *error)
{
    if (fields.count != it->headings.count)
        return FAIL(error, "it has %" PRId64 " fields, and the first line has %" PRId64,
                    fields.count, it->headings.count);
    if (it->repeated_heading != NULL)
        return FAIL(error, "two columns have the heading '%.40s'", it->repeated_heading);
    struct settings columns = {0};
    for (int64_t i = 0; i < fields.count; i++) {
        const char *const heading = it->headings.items[i];
        if (*heading == '\0')
            continue;
        APPEND(&it->scratch, &columns, (struct setting){heading, text_value(fields.items[i])});
        take_field(it, heading, fields.items[i], row);
    }
    row->details = columns_carry(it->arena, columns);
    const char *const status = text_or_empty(column_text(columns, "status"));
    if (*status == '\0' || strcasecmp(status, "ok") == 0)
        return figures_read(it->arena, columns, &it->style, row, error);
    row->status = strcasecmp(status, "skipped") == 0 ? STATUS_SKIPPED : STATUS_FAILED;
    if (row->reason == NULL)
        row->reason = arena_format(it->arena, "its status is '%s'", status);
    return true;
}

/* Finds the first line with a column of measurements. A title may come before it. */
static bool read_headings(struct reader *it, const char *text, bool with_comments)
{
    it->next = text;
    it->line = 1;
    it->separator = '\0';
    for (struct texts fields;
         it->line <= MAX_TITLE_LINES && (fields = read_fields(it, with_comments)).count > 0;
         it->separator = '\0') {
        struct text_index seen = {0};
        it->headings.count = 0;
        it->repeated_heading = NULL;
        FOR_EACH_POINTER (const char, field, fields) {
            char *const heading = arena_text(it->arena, field);
            text_lower(heading);
            if (*heading != '\0' && it->repeated_heading == NULL && index_find(&seen, heading) >= 0)
                it->repeated_heading = heading;
            index_add(&it->scratch, &seen, heading);
            APPEND(it->arena, &it->headings, heading);
        }
        if (index_find(&seen, "seconds") >= 0 || index_find(&seen, "rate") >= 0)
            return true;
    }
    return false;
}

/* A date that all rows share is the file's. As a key, it would give each night other cases. */
static void take_date(struct reader *it, struct rows rows)
{
    const char *const text = named_text(rows.items[0]->keys, "date");
    FOR_EACH_POINTER (struct row, row, rows) {
        if (text == NULL || strcmp(text, text_or_empty(named_text(row->keys, "date"))) != 0)
            return;
    }
    const char *const date = date_parse(it->arena, text, &(struct error){0});
    if (date == NULL)
        return;
    it->file->date = date;
    FOR_EACH_POINTER (struct row, row, rows)
        named_text_remove(&row->keys, "date");
}

bool csv_read(struct arena *arena, const char *text, struct tool_file *file, struct rows *rows,
              struct error *error)
{
    struct reader it = {.arena = arena, .file = file};
    /* NumPy and gnuplot's users write the headings as a comment. */
    bool good = read_headings(&it, text, false) || read_headings(&it, text, true) ||
                FAIL(error,
                     "%s holds no table that headroom knows: it reads OSU, Intel MPI Benchmarks, "
                     "nccl-tests, and CSV with a column `seconds` or `rate`",
                     file->name);
    it.style.allows_comma = it.separator == ';';
    const int64_t before = rows->count;
    for (struct texts fields; good && (fields = read_fields(&it, false)).count > 0;
         arena_release(&it.scratch)) {
        struct row *const row = NEW(arena, struct row, .benchmark = "csv", .tool = "csv",
                                    .status = STATUS_OK, .file_name = file->name, .line = it.line);
        good = fill_row(&it, fields, row, error) ||
               FAIL(error, "%s:%d: %s", file->name, row->line, error->text);
        APPEND(arena, rows, row);
    }
    arena_release(&it.scratch);
    good = good && (rows->count > before || FAIL(error, "%s has only headings", file->name)) &&
           number_style_check(&it.style, file->name, error);
    if (good)
        take_date(&it, (struct rows){.items = rows->items + before, .count = rows->count - before});
    return good;
}

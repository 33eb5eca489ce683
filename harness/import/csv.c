/* A plain CSV file: a line of headings, and then one launch of one case on each line. */
#include "harness/import/table.h"

#include "common/numbers.h"
#include "common/quantity.h"
#include "common/text.h"

#include <ctype.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define MAX_TITLE_LINES 100

struct reader {
    struct arena *arena;
    struct arena scratch; /* lasts for one row */
    char *next;
    char separator;
    int line;
    struct texts headings; /* in lower case */
    const char *repeated_heading;
};

/* Unquotes in place, and drops the spaces around it. */
static const char *read_field(struct reader *it)
{
    it->next += strspn(it->next, " ");
    char *const field = it->next;
    char *end = field;
    for (bool quoted = false; *it->next != '\0'; it->next++) {
        if (!quoted && (*it->next == it->separator || *it->next == '\r' || *it->next == '\n'))
            break;
        it->line += *it->next == '\n';
        if (*it->next != '"' || (quoted && it->next[1] == '"' && ++it->next))
            *end++ = *it->next;
        else
            quoted = !quoted;
    }
    while (end > field && isspace((unsigned char)end[-1]))
        end--;
    char *const copy = arena_allocate(&it->scratch, end - field + 1, 1);
    return storable_text(&it->scratch, memcpy(copy, field, (size_t)(end - field)));
}

/* The fields of the next line that is neither empty nor a comment; none at the end. */
static struct texts read_fields(struct reader *it)
{
    for (;; it->next += strcspn(it->next, "\r\n")) {
        for (; *it->next != '\0' && strchr(" \r\n", *it->next) != NULL; it->next++)
            it->line += *it->next == '\n' || (*it->next == '\r' && it->next[1] != '\n');
        if (*it->next == '\0')
            return (struct texts){0};
        if (*it->next != '#' && strchr("\r\n", it->next[strspn(it->next, ",;\t ")]) == NULL)
            break;
    }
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

/* "" if there is no such column. */
static const char *field_of(struct settings columns, const char *heading)
{
    const char *const field = column_text(columns, heading);
    return field != NULL ? field : "";
}

/* An empty field, NaN and N/A give 0. A spreadsheet that parts fields by semicolons writes decimal
 * commas. */
static bool read_number(struct reader *it, struct settings columns, const char *name, double *value,
                        struct error *error)
{
    const char *const field = field_of(columns, name);
    const bool is_missing =
        !strcasecmp(field, "nan") || !strcasecmp(field, "n/a") || !strcasecmp(field, "na");
    char *const text = arena_text(&it->scratch, is_missing ? "" : field);
    if (it->separator == ';' && strchr(text, ',') != NULL)
        *strchr(text, ',') = '.';
    char *end = NULL;
    *value = strtod(text, &end);
    return *text == '\0' || (*end == '\0' && *value > 1e-30 && *value < 1e30) ||
           FAIL(error, "%s is '%.40s', which is no number above 0", name, field);
}

/* Turns GB/s into B/s and 1e9, and `unknowns` into unknowns/s and 1. */
static const char *plain_unit(struct reader *it, const char *unit, double *scale)
{
    static const char PREFIXES[] = "kMGTP";
    const int length = (int)strcspn(unit, "/");
    const char *const prefix = *unit != '\0' ? strchr(PREFIXES, *unit) : NULL;
    const bool has_prefix = prefix != NULL && ((length == 2 && unit[1] == 'B') ||
                                               strncasecmp(unit + 1, "flop", 4) == 0);
    *scale = has_prefix ? pow(1000, (double)(prefix - PREFIXES + 1)) : 1;
    if (strncasecmp(unit + has_prefix, "flop", 4) == 0)
        return "flop/s";
    return storable_text(it->arena,
                         arena_format(&it->scratch, "%.*s/s", (int)smaller(length - has_prefix, 24),
                                      unit + has_prefix));
}

static bool add_figures(struct reader *it, struct settings columns, struct row *row,
                        struct error *error)
{
    double seconds = 0;
    double rate = 0;
    double amount = 0;
    double scale = 1;
    if (!read_number(it, columns, "seconds", &seconds, error) ||
        !read_number(it, columns, "rate", &rate, error) ||
        !read_number(it, columns, "amount", &amount, error))
        return false;
    if (strchr(field_of(columns, "amount"), '.') &&
        (strchr(field_of(columns, "seconds"), ',') || strchr(field_of(columns, "rate"), ',')))
        return FAIL(error,
                    "it has both a decimal comma and a point: write no separator of thousands");
    if (seconds == 0 && rate == 0) {
        row->status = STATUS_FAILED;
        row->reason = "the row has no measurement";
        return true;
    }
    const char *const unit = field_of(columns, "unit");
    const bool has_work = rate > 0 || amount > 0;
    if (*unit == '\0' && has_work)
        return FAIL(error, "a rate or an amount needs a column `unit`, such as B/s");
    int64_t bytes = 0;
    const bool has_bytes = parse_size(field_of(columns, "bytes"), &bytes, error) && bytes > 0;
    row->unit = plain_unit(it, has_work ? unit : has_bytes ? "B" : "runs", &scale);
    if (amount > 0 || rate * seconds > 0)
        row->amount = scale * (amount > 0 ? amount : rate * seconds);
    else
        row->amount = has_bytes && strcmp(row->unit, "B/s") == 0 ? (double)bytes : 1;
    row->seconds = seconds > 0 ? seconds : row->amount / (scale * rate);
    return true;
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
    const char *const status = field_of(columns, "status");
    if (*status == '\0' || strcasecmp(status, "ok") == 0)
        return add_figures(it, columns, row, error);
    row->status = strcasecmp(status, "skipped") == 0 ? STATUS_SKIPPED : STATUS_FAILED;
    if (row->reason == NULL)
        row->reason = arena_format(it->arena, "its status is '%s'", status);
    return true;
}

/* Finds the first line with a column of measurements. A title may come before it. */
static bool read_headings(struct reader *it)
{
    for (struct texts fields; it->line <= MAX_TITLE_LINES && (fields = read_fields(it)).count > 0;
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

bool csv_read(struct arena *arena, char *text, const char *file_name, struct rows *rows,
              struct error *error)
{
    struct reader it = {.arena = arena, .next = text, .line = 1};
    bool good = read_headings(&it) ||
                FAIL(error,
                     "%s holds no table that headroom knows: it reads OSU, Intel MPI Benchmarks, "
                     "nccl-tests, and CSV with a column `seconds` or `rate`",
                     file_name);
    const int64_t before = rows->count;
    for (struct texts fields; good && (fields = read_fields(&it)).count > 0;
         arena_release(&it.scratch)) {
        struct row *const row = NEW(arena, struct row, .benchmark = "csv", .tool = "csv",
                                    .status = STATUS_OK, .file_name = file_name, .line = it.line);
        good = fill_row(&it, fields, row, error) ||
               FAIL(error, "%s:%d: %s", file_name, row->line, error->text);
        APPEND(arena, rows, row);
    }
    arena_release(&it.scratch);
    return good && (rows->count > before || FAIL(error, "%s has only headings", file_name));
}

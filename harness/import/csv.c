/* A plain CSV file: a line of headings, and then one launch of one case on each line. */
#include "harness/import/table.h"

#include "common/entry.h"
#include "common/memory.h"
#include "common/numbers.h"
#include "common/quantity.h"
#include "common/text.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define MAX_TITLE_LINES 100

/* Every other column is a key. The last four only number the repeats. */
static const char *const MEANINGS[] = {"benchmark", "tool",   "seconds", "rate", "amount", "unit",
                                       "status",    "reason", "launch",  "run",  "repeat", "trial"};

struct reader {
    char *next;
    char separator;
    int line;
};

/* Unquotes in place, and drops the spaces around it. */
static json_t *read_field(struct reader *it)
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
    char *const text = text_format("%.*s", (int)(end - field), field);
    json_t *const value = text_json(text);
    free(text);
    return value;
}

/* The fields of the next line that is neither empty nor a comment, or NULL. */
static json_t *read_fields(struct reader *it)
{
    for (;; it->next += strcspn(it->next, "\r\n")) {
        for (; *it->next != '\0' && strchr(" \r\n", *it->next) != NULL; it->next++)
            it->line += *it->next == '\n' || (*it->next == '\r' && it->next[1] != '\n');
        if (*it->next == '\0')
            return NULL;
        if (*it->next != '#' && strchr("\r\n", it->next[strspn(it->next, ",;\t ")]) == NULL)
            break;
    }
    if (it->separator == '\0') {
        const char found = it->next[strcspn(it->next, ",;\t\r\n")];
        it->separator = (char)(found == ';' || found == '\t' ? found : ',');
    }
    json_t *const fields = json_array();
    do
        json_array_append_new(fields, read_field(it));
    while (*it->next == it->separator && ++it->next);
    return fields;
}

/* An empty field, NaN and N/A give 0. A spreadsheet that parts fields by semicolons writes decimal
 * commas. */
static bool read_number(const struct reader *it, const json_t *columns, const char *name,
                        double *value, struct error *error)
{
    const char *const field = entry_text(columns, name);
    const bool is_missing =
        !strcasecmp(field, "nan") || !strcasecmp(field, "n/a") || !strcasecmp(field, "na");
    char *const text = text_format("%s", is_missing ? "" : field);
    if (it->separator == ';' && strchr(text, ',') != NULL)
        *strchr(text, ',') = '.';
    char *end = NULL;
    *value = strtod(text, &end);
    const bool good = *text == '\0' || (*end == '\0' && *value > 1e-30 && *value < 1e30);
    free(text);
    return good || FAIL(error, "%s is '%.40s', which is no number above 0", name,
                        entry_text(columns, name));
}

/* Turns GB/s into B/s and 1e9, and `unknowns` into unknowns/s and 1. */
static json_t *plain_unit(const char *unit, double *scale)
{
    static const char PREFIXES[] = "kMGTP";
    const int length = (int)strcspn(unit, "/");
    const char *const prefix = *unit != '\0' ? strchr(PREFIXES, *unit) : NULL;
    const bool has_prefix = prefix != NULL && ((length == 2 && unit[1] == 'B') ||
                                               strncasecmp(unit + 1, "flop", 4) == 0);
    *scale = has_prefix ? pow(1000, (double)(prefix - PREFIXES + 1)) : 1;
    char *const text =
        strncasecmp(unit + has_prefix, "flop", 4) == 0
            ? text_format("flop/s")
            : text_format("%.*s/s", (int)smaller(length - has_prefix, 24), unit + has_prefix);
    json_t *const plain = text_json(text);
    free(text);
    return plain;
}

static bool add_figures(const struct reader *it, const json_t *columns, json_t *row,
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
    if (strchr(entry_text(columns, "amount"), '.') &&
        (strchr(entry_text(columns, "seconds"), ',') || strchr(entry_text(columns, "rate"), ',')))
        return FAIL(error,
                    "it has both a decimal comma and a point: write no separator of thousands");
    if (seconds == 0 && rate == 0)
        return json_object_update_new(row, json_pack("{s:s, s:s}", "status", "failed", "reason",
                                                     "the row has no measurement")) == 0;
    const char *const unit = entry_text(columns, "unit");
    if (*unit == '\0' && (rate > 0 || amount > 0))
        return FAIL(error, "a rate or an amount needs a column `unit`, such as B/s");
    int64_t bytes = 0;
    const bool has_bytes = parse_size(entry_text(columns, "bytes"), &bytes, error) && bytes > 0;
    const bool has_work = rate > 0 || amount > 0;
    json_object_set_new(row, "unit",
                        plain_unit(has_work    ? unit
                                   : has_bytes ? "B"
                                               : "runs",
                                   &scale));
    if (amount > 0 || rate * seconds > 0)
        amount = scale * (amount > 0 ? amount : rate * seconds);
    else
        amount = has_bytes && entry_is(row, "unit", "B/s") ? (double)bytes : 1;
    return json_object_update_new(row,
                                  json_pack("{s:f, s:f}", "amount", amount, "seconds",
                                            seconds > 0 ? seconds : amount / (scale * rate))) == 0;
}

/* Data-frame libraries write whole numbers as 256.0. */
static json_t *key_value(const char *text)
{
    const size_t digits = strspn(text, "0123456789");
    return digits > 0 && strcmp(text + digits, ".0") == 0 ? json_stringn(text, digits)
                                                          : json_string(text);
}

static bool add_row(const struct reader *it, const json_t *headings, const json_t *fields,
                    json_t *row, struct error *error)
{
    if (json_array_size(fields) != json_array_size(headings))
        return FAIL(error, "it has %zu fields, and the first line has %zu", json_array_size(fields),
                    json_array_size(headings));
    json_t *const columns = json_object_get(row, "columns");
    json_t *const keys = json_object_get(row, "keys");
    for (size_t i = 0; i < json_array_size(fields); i++) {
        const char *const name = json_string_value(json_array_get(headings, i));
        json_t *const field = json_array_get(fields, i);
        if (json_object_get(columns, name) != NULL)
            return FAIL(error, "two columns have the heading '%.40s'", name);
        if (*name != '\0')
            json_object_set(columns, name, field);
        if (*name != '\0' && json_string_length(field) > 0)
            json_object_set_new(keys, name, key_value(json_string_value(field)));
    }
    for (const char *const *name = (const char *const[]){"benchmark", "tool", "reason", NULL};
         *name; name++)
        json_object_set(row, *name, json_object_get(keys, *name));
    for (size_t i = 0; i < COUNT_OF(MEANINGS); i++)
        json_object_del(keys, MEANINGS[i]);
    const char *const status = entry_text(columns, "status");
    if (*status == '\0' || strcasecmp(status, "ok") == 0)
        return add_figures(it, columns, row, error);
    if (!entry_is_set(row, "reason"))
        json_object_set_new(row, "reason", json_sprintf("its status is '%s'", status));
    return json_object_set_new(row, "status",
                               json_string(strcasecmp(status, "skipped") ? "failed" : "skipped")) ==
           0;
}

/* The first line with a column of measurements, in lower case; or NULL. A title may come before it.
 */
static json_t *read_headings(struct reader *it)
{
    for (json_t *headings = NULL;
         it->line <= MAX_TITLE_LINES && (headings = read_fields(it)) != NULL;
         json_decref(headings)) {
        bool found = false;
        for (size_t i = 0; i < json_array_size(headings); i++) {
            char *const name = text_format("%s", json_string_value(json_array_get(headings, i)));
            text_lower(name);
            json_array_set_new(headings, i, text_json(name));
            found |= strcmp(name, "seconds") == 0 || strcmp(name, "rate") == 0;
            free(name);
        }
        if (found)
            return headings;
        it->separator = '\0';
    }
    return NULL;
}

bool csv_read(char *text, const char *file_name, json_t *rows, struct error *error)
{
    struct reader it = {.next = text, .line = 1};
    json_t *const headings = read_headings(&it);
    bool good = headings != NULL;
    if (!good)
        error_set(error,
                  "%s holds no table that headroom knows: it reads OSU, Intel MPI Benchmarks, "
                  "nccl-tests, and CSV with a column `seconds` or `rate`",
                  file_name);
    const size_t before = json_array_size(rows);
    for (json_t *fields = NULL; good && (fields = read_fields(&it)) != NULL; json_decref(fields)) {
        char *const origin = text_format("%s:%d", file_name, it.line);
        json_t *const row =
            json_pack("{s:s, s:{}, s:s, s:s, s:n, s:{}, s:o}", "benchmark", "csv", "keys", "tool",
                      "csv", "status", "ok", "reason", "columns", "origin", text_json(origin));
        good = add_row(&it, headings, fields, row, error) ||
               FAIL(error, "%s: %s", origin, error->text);
        json_array_append_new(rows, row);
        free(origin);
    }
    json_decref(headings);
    return good &&
           (json_array_size(rows) > before || FAIL(error, "%s has only headings", file_name));
}

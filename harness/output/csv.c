#include "harness/output/csv.h"

#include "common/numbers.h"
#include "harness/records/summary.h"

#include <string.h>

static const struct {
    const char *heading, *path;
} COLUMNS[] = {
    {"id", "id"},
    {"benchmark", "benchmark"},
    {"status", "status"},
    {"reason", "reason"},
    {"basis", "basis"},
    {"launches", "launches"},
    {"seconds_median", "seconds.median"},
    {"seconds_low", "seconds.low"},
    {"seconds_high", "seconds.high"},
    {"interval", "seconds.interval"},
    {"rate", "rate.value"},
    {"unit", "rate.unit"},
    {"peak", "peak.value"},
    {"limit", "peak.limit"},
    {"peak_source", "peak.source"},
    {"percent_of_peak", "percent_of_peak"},
    {"missed_floors", "missed_floors"},
    {"warnings", "warnings"},
    {"unstable", "unstable"},
};

/* A spreadsheet would run a field that opens like a formula, so an apostrophe goes before it. */
static void print_text(FILE *out, const char *text, bool opens_field)
{
    if (opens_field && *text != '\0' && strchr("=+-@\t\r", *text) != NULL)
        fputc('\'', out);
    for (; *text != '\0'; text++) {
        if (*text == '"')
            fputc('"', out);
        fputc(*text, out);
    }
}

static void print_field(FILE *out, const json_t *value)
{
    if (json_is_boolean(value))
        fputs(json_is_true(value) ? "true" : "false", out);
    if (json_is_number(value))
        fprintf(out, "%.12g", json_number_value(value));
    if (!json_is_string(value) && json_array_size(value) == 0)
        return;
    const bool quoted =
        json_is_array(value) || strpbrk(json_string_value(value), ",\"\r\n") != NULL;
    fputs(quoted ? "\"" : "", out);
    if (json_is_string(value))
        print_text(out, json_string_value(value), true);
    for (size_t i = 0; i < json_array_size(value); i++) {
        fputs(i > 0 ? "; " : "", out);
        print_text(out, json_string_value(json_array_get(value, i)), i == 0);
    }
    fputs(quoted ? "\"" : "", out);
}

void csv_print(FILE *out, const json_t *entries)
{
    for (size_t i = 0; i < COUNT_OF(COLUMNS); i++)
        fprintf(out, "%s%c", COLUMNS[i].heading, i + 1 < COUNT_OF(COLUMNS) ? ',' : '\n');
    for (size_t row = 0; row < json_array_size(entries); row++) {
        for (size_t i = 0; i < COUNT_OF(COLUMNS); i++) {
            print_field(out, entry_get(json_array_get(entries, row), COLUMNS[i].path));
            fputc(i + 1 < COUNT_OF(COLUMNS) ? ',' : '\n', out);
        }
    }
}

#include "harness/import/csv_figures.h"

#include "common/quantity.h"
#include "common/text.h"
#include "harness/import/table.h"
#include "harness/import/units.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define DIGITS "0123456789"

static const char *const HEADINGS[FIGURE_COLUMNS] = {"seconds", "rate", "amount"};

static void note_style(struct number_style *style, enum figure_column column, const char *field,
                       int line)
{
    const size_t whole = strspn(field, DIGITS);
    if (strchr(field, ',') != NULL && style->comma_line == 0)
        style->comma_line = line;
    if (strchr(field, '.') != NULL) {
        style->has_decimal_point |=
            *field == '0' || whole == 0 || whole > 3 || strlen(field + whole) != 4;
        if (style->columns[column].point_line == 0)
            style->columns[column].point_line = line;
    }
    style->columns[column].has_small_whole_number |=
        whole > 0 && whole <= 3 && field[whole] == '\0';
}

bool number_style_check(const struct number_style *style, const char *file_name,
                        struct error *error)
{
    for (int i = 0; style->allows_comma && i < FIGURE_COLUMNS; i++) {
        const int line = style->columns[i].point_line;
        if (line > 0 && style->comma_line > 0)
            return FAIL(error,
                        "%s:%d: %s has a point, and line %d a decimal comma: write no separator of "
                        "thousands",
                        file_name, line, HEADINGS[i], style->comma_line);
        if (line > 0 && !style->has_decimal_point && style->columns[i].has_small_whole_number)
            return FAIL(error,
                        "%s:%d: the point in %s could part thousands: leave it out, or write a "
                        "decimal comma",
                        file_name, line, HEADINGS[i]);
    }
    return true;
}

/* An empty field, NaN and N/A give 0. */
static bool read_number(const char *field, bool allows_comma, double *value)
{
    char text[64];
    *value = 0;
    if (*field == '\0' || !strcasecmp(field, "nan") || !strcasecmp(field, "n/a") ||
        !strcasecmp(field, "na"))
        return true;
    utf8_copy(text, sizeof text, field);
    if (allows_comma && strchr(text, ',') != NULL)
        *strchr(text, ',') = '.';
    char *end = NULL;
    *value = strtod(text, &end);
    return field[end - text] == '\0' && *value > 1e-30 && *value < 1e30;
}

/* Without a rate or an amount, the work is the row's bytes, or else one run. */
static bool read_unit(struct arena *arena, const char *text, const double *values, bool has_bytes,
                      struct work_unit *unit, struct error *error)
{
    if (values[COLUMN_RATE] == 0 && values[COLUMN_AMOUNT] == 0) {
        *unit = (struct work_unit){has_bytes ? "B/s" : "runs/s", 1, 1};
        return time_unit_seconds(text) == 0 || time_unit_seconds(text) == 1 ||
               FAIL(error, "the unit is '%.40s', but the column `seconds` must hold seconds", text);
    }
    if (*text == '\0')
        return FAIL(error, "a rate or an amount needs a column `unit`, such as B/s");
    struct arena scratch = {0};
    const bool good = work_unit_parse(&scratch, text, unit, error);
    unit->name = arena_shared_text(arena, unit->name);
    arena_release(&scratch);
    return good &&
           (values[COLUMN_RATE] == 0 || (unit->seconds > 0 && time_unit_seconds(text) == 0) ||
            FAIL(error,
                 "'%.40s' is no unit of a rate: write the work per time, as in GB/s or steps/min",
                 text));
}

bool figures_read(struct arena *arena, struct settings columns, struct number_style *style,
                  struct row *row, struct error *error)
{
    double values[FIGURE_COLUMNS] = {0};
    for (enum figure_column i = 0; i < FIGURE_COLUMNS; i++) {
        const char *const field = text_or_empty(column_text(columns, HEADINGS[i]));
        if (!read_number(field, style->allows_comma, &values[i]))
            return FAIL(error, "%s is '%.40s', which is no number above 0", HEADINGS[i], field);
        note_style(style, i, field, row->line);
    }
    const double seconds = values[COLUMN_SECONDS];
    if (seconds == 0 && values[COLUMN_RATE] == 0) {
        row->status = STATUS_FAILED;
        row->reason = "the row has no measurement";
        return true;
    }
    int64_t bytes = 0;
    const bool has_bytes =
        parse_size(text_or_empty(named_text(row->keys, "bytes")), &bytes, error) && bytes > 0;
    struct work_unit unit;
    if (!read_unit(arena, text_or_empty(column_text(columns, "unit")), values, has_bytes, &unit,
                   error))
        return false;
    const double rate =
        values[COLUMN_RATE] > 0 ? values[COLUMN_RATE] * unit.scale / unit.seconds : 0;
    row->unit = unit.name;
    if (values[COLUMN_AMOUNT] > 0)
        row->amount = values[COLUMN_AMOUNT] * unit.scale;
    else if (rate * seconds > 0)
        row->amount = rate * seconds;
    else
        row->amount = has_bytes && strcmp(unit.name, "B/s") == 0 ? (double)bytes : 1;
    row->seconds = seconds > 0 ? seconds : row->amount / rate;
    /* Rounding cannot explain a factor of two. */
    return rate == 0 || fabs(log2(rate * row->seconds / row->amount)) < 1 ||
           FAIL(error, "its rate is not its amount divided by its seconds: `unit` applies to both");
}

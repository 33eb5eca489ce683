#include "harness/output/export/latex_grid.h"

#include "common/entry.h"
#include "common/numbers.h"
#include "harness/output/export/latex_text.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

/* Widths are in points, for \footnotesize in acmart and IEEEtran. */
#define DIGIT_WIDTH 4.1
#define COLUMN_GAP 6
#define PAPER_COLUMN_WIDTH 240

enum { ROWS_IN_TABLE = 28, MAX_LINES_OF_NAME = 2 };

static const char *cell_text(const json_t *row, int column)
{
    return json_string_value(json_array_get(entry_get(row, "cells"), (size_t)column));
}

static double width_of(const char *text, size_t length)
{
    double width = 0;
    for (const char *letter = text; letter < text + length; letter++)
        width += strchr("mwMW%", *letter) != NULL         ? 7.2
                 : strchr(" fijlrt.,/!", *letter) != NULL ? 2.7
                 : isupper((unsigned char)*letter)        ? 5.8
                                                          : DIGIT_WIDTH;
    return width;
}

static double whole_width(const char *text)
{
    return width_of(text, strlen(text));
}

static int decimals_of(const char *text)
{
    const char *const point = strchr(text, '.');
    return point != NULL ? (int)strspn(point + 1, "0123456789") : 0;
}

struct column_shape {
    int decimals;
    bool has_words;
    double width;
};

static struct column_shape shape_of(const struct latex_grid *grid, int column)
{
    struct column_shape shape = {.width = fmax(whole_width(grid->columns[column].heading),
                                               whole_width(grid->columns[column].unit))};
    double before_point = 0;
    for (size_t i = 0; i < json_array_size(grid->rows); i++) {
        const char *const text = cell_text(json_array_get(grid->rows, i), column);
        shape.width = fmax(shape.width, whole_width(text));
        shape.has_words |= isalpha((unsigned char)*text) != 0;
        if (!isdigit((unsigned char)*text))
            continue;
        shape.decimals = (int)larger(shape.decimals, decimals_of(text));
        before_point = fmax(before_point, width_of(text, strcspn(text, ".")));
    }
    shape.width =
        COLUMN_GAP + fmax(shape.width, before_point + DIGIT_WIDTH * (shape.decimals + 0.6));
    return shape;
}

/* Notes are marked by letters, since a raised number after "n=64" would read as a power. */
static void print_mark(const char *before, const json_t *number)
{
    const int index = (int)json_integer_value(number) - 1;
    printf("\\textsuperscript{%s%c%.0d}", before, 'a' + index % 26, index / 26);
}

static void print_cell(const char *text, const struct column_shape *shape)
{
    latex_print_after(" & ", text);
    const int missing = shape->decimals - decimals_of(text);
    if (isdigit((unsigned char)*text) && missing > 0)
        printf("\\phantom{%s%0*d}", decimals_of(text) == 0 ? "." : "", missing, 0);
}

/* `numbers` maps each of the table's notes to its number. */
static void print_row(const struct latex_grid *grid, const json_t *row,
                      const struct column_shape *shapes, json_t *numbers)
{
    latex_print_after("\\raggedright ", entry_text(row, "name"));
    size_t index = 0;
    const json_t *note = NULL;
    json_array_foreach (entry_get(row, "notes"), index, note) {
        if (json_object_get(numbers, json_string_value(note)) == NULL)
            entry_set_integer(numbers, json_string_value(note),
                              (int64_t)json_object_size(numbers) + 1);
        print_mark(index > 0 ? "," : "", json_object_get(numbers, json_string_value(note)));
    }
    for (int i = 0; i < grid->column_count; i++)
        print_cell(cell_text(row, i), &shapes[i]);
    puts(" \\\\");
}

static void print_header(const struct latex_grid *grid, const struct column_shape *shapes,
                         double cells_width)
{
    printf("\\begin{tabular*}{\\linewidth}{@{\\extracolsep{\\fill}}p{\\dimexpr\\linewidth-%.0fpt}",
           cells_width);
    for (int i = 0; i < grid->column_count; i++)
        putchar(shapes[i].has_words ? 'l' : 'r');
    fputs("@{}}\n\\toprule\ncase", stdout);
    for (int line = 0; line < 2; line++) {
        for (int i = 0; i < grid->column_count; i++)
            latex_print_after(" & ", line == 0 ? grid->columns[i].heading : grid->columns[i].unit);
        puts(" \\\\");
    }
    puts("\\midrule");
}

static void print_part(const struct latex_grid *grid, size_t first,
                       const struct column_shape *shapes, double cells_width, const char *star)
{
    printf("\n\\begin{table%s}[tp]\n\\footnotesize\\setlength{\\tabcolsep}{%dpt}\n", star,
           COLUMN_GAP / 2);
    latex_print_after("\\caption{", grid->caption);
    printf(first > 0 ? " (Continued.)}\n\\label{tab:%s-part%zu}\n" : "}\n\\label{tab:%s}\n",
           grid->label, first / ROWS_IN_TABLE + 1);
    print_header(grid, shapes, cells_width);
    json_t *const numbers = json_object();
    for (size_t i = first; i < json_array_size(grid->rows) && i < first + ROWS_IN_TABLE; i++)
        print_row(grid, json_array_get(grid->rows, i), shapes, numbers);
    puts("\\bottomrule\n\\end{tabular*}\n\\par\\smallskip\\raggedright");
    const char *note = NULL;
    const json_t *number = NULL;
    json_object_foreach (numbers, note, number) {
        print_mark("", number);
        latex_print(note);
        puts(".");
    }
    printf("\\end{table%s}\n", star);
    json_decref(numbers);
}

/* A name is broken at spaces, so each word must fit, and the last with the marks of the notes. */
static bool name_fits(const json_t *row, double width)
{
    int lines = 1;
    double filled = 0;
    for (const char *word = entry_text(row, "name"); *word != '\0'; word += strspn(word, " ")) {
        const size_t length = strcspn(word, " ");
        const double marks =
            word[length] == '\0' ? 5 * (double)json_array_size(entry_get(row, "notes")) : 0;
        const double needed = width_of(word, length) + marks;
        if (needed > width)
            return false;
        lines += filled + needed > width;
        filled = (filled + needed > width ? 0 : filled) + needed + whole_width(" ");
        word += length;
    }
    return lines <= MAX_LINES_OF_NAME;
}

void latex_grid_print(const struct latex_grid *grid)
{
    struct column_shape shapes[LATEX_MAX_COLUMNS];
    double cells_width = 0;
    for (int i = 0; i < grid->column_count; i++) {
        shapes[i] = shape_of(grid, i);
        cells_width += shapes[i].width;
    }
    bool fits_column = true;
    for (size_t i = 0; i < json_array_size(grid->rows); i++)
        fits_column &= name_fits(json_array_get(grid->rows, i), PAPER_COLUMN_WIDTH - cells_width);
    for (size_t first = 0; first < json_array_size(grid->rows); first += ROWS_IN_TABLE)
        print_part(grid, first, shapes, ceil(cells_width), fits_column ? "" : "*");
}

/* Sets the tables of the LaTeX export. */
#include "harness/output/export/export.h"

#include "common/numbers.h"
#include "harness/output/table.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

/* Widths are in points, for \footnotesize in acmart and IEEEtran. */
#define DIGIT_WIDTH 4.1
#define STAND_IN_WIDTH 38 /* of [U+4E2D], for a letter past the Latin ones */
#define COLUMN_GAP 6
#define PAPER_COLUMN_WIDTH 240

enum { ROWS_IN_TABLE = 28, MAX_LINES_OF_NAME = 2 };

static double width_of(const char *text, size_t length)
{
    double width = 0;
    for (const char *letter = text; letter < text + length; letter++)
        width += (unsigned char)*letter > 0xc5            ? STAND_IN_WIDTH
                 : (*letter & 0xc0) == 0x80               ? 0
                 : strchr("mwMW%", *letter) != NULL       ? 7.2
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
    FOR_EACH (const struct latex_row, row, grid->rows) {
        const char *const text = row->cells[column];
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
static void print_mark(const char *before, int number)
{
    printf("\\textsuperscript{%s%c%.0d}", before, 'a' + number % 26, number / 26);
}

static void print_cell(const char *text, const struct column_shape *shape)
{
    latex_print(" & ", text);
    const int missing = shape->decimals - decimals_of(text);
    if (isdigit((unsigned char)*text) && missing > 0)
        printf("\\phantom{%s%0*d}", decimals_of(text) == 0 ? "." : "", missing, 0);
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
            latex_print(" & ", line == 0 ? grid->columns[i].heading : grid->columns[i].unit);
        puts(" \\\\");
    }
    puts("\\midrule");
}

static void print_part(const struct latex_grid *grid, int64_t first,
                       const struct column_shape *shapes, double cells_width, const char *star)
{
    printf("\n\\begin{table%s}[tp]\n\\footnotesize\\setlength{\\tabcolsep}{%dpt}\n", star,
           COLUMN_GAP / 2);
    latex_print("\\caption{", grid->caption);
    printf(first > 0 ? " (Continued.)}\n\\label{tab:%s-part%d}\n" : "}\n\\label{tab:%s}\n",
           grid->label, (int)first / ROWS_IN_TABLE + 1);
    print_header(grid, shapes, cells_width);
    struct arena arena = {0};
    struct footnotes footnotes = {0};
    for (int64_t place = first; place < smaller(grid->rows.count, first + ROWS_IN_TABLE); place++) {
        const struct latex_row *const row = &grid->rows.items[place];
        latex_print("\\raggedright ", row->name);
        for (int64_t i = 0; i < row->notes.count; i++)
            print_mark(i > 0 ? "," : "",
                       (int)footnote_number(&arena, &footnotes, row->notes.items[i]));
        for (int i = 0; i < grid->column_count; i++)
            print_cell(row->cells[i], &shapes[i]);
        puts(" \\\\");
    }
    puts("\\bottomrule\n\\end{tabular*}\n\\par\\smallskip\\raggedright");
    for (int i = 0; i < footnotes.texts.count; i++) {
        print_mark("", i);
        latex_print("", footnotes.texts.items[i]);
        puts(".");
    }
    printf("\\end{table%s}\n", star);
    arena_release(&arena);
}

/* A name is broken at spaces, so each word must fit, and the last with the marks of the notes. */
static bool name_fits(const struct latex_row *row, double width)
{
    int lines = 1;
    double filled = 0;
    for (const char *word = row->name; *word != '\0'; word += strspn(word, " ")) {
        const size_t length = strcspn(word, " ");
        const double marks = word[length] == '\0' ? 5 * (double)row->notes.count : 0;
        const double needed = width_of(word, length) + marks;
        if (needed > width)
            return false;
        lines += filled + needed > width;
        filled = (filled + needed > width ? 0 : filled) + needed + whole_width(" ");
        word += length;
    }
    return lines <= MAX_LINES_OF_NAME;
}

void latex_print_grid(const struct latex_grid *grid)
{
    struct column_shape shapes[LATEX_MAX_COLUMNS];
    double cells_width = 0;
    for (int i = 0; i < grid->column_count; i++) {
        shapes[i] = shape_of(grid, i);
        cells_width += shapes[i].width;
    }
    bool fits_column = true;
    FOR_EACH (const struct latex_row, row, grid->rows)
        fits_column &= name_fits(row, PAPER_COLUMN_WIDTH - cells_width);
    for (int64_t first = 0; first < grid->rows.count; first += ROWS_IN_TABLE)
        print_part(grid, first, shapes, ceil(cells_width), fits_column ? "" : "*");
}

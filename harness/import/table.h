/* What the readers of OSU's, Intel's and NVIDIA's tables share. All three print comment lines that
 * start with #, and then a line of numbers for each message size. */
#ifndef HARNESS_IMPORT_TABLE_H
#define HARNESS_IMPORT_TABLE_H

#include "common/error.h"

#include <jansson.h>
#include <stdint.h>

#define NO_SIZE (-1)

struct tool;

/* What the comments have said so far about the rows that follow. */
struct table {
    const struct tool *tool;
    char operation[96]; /* in lower case, as MPI names it */
    const char *mode;   /* nonblocking, persistent or NULL */
    json_t *settings;   /* from a name to the words that it adds to the row's `tool` */
    int64_t ranks;      /* 0 if the tool does not say */
    json_t *headings;   /* empty until the line of headings has come */
    const char *file_name;
    int line;
    json_t *rows;
    size_t first_row; /* of this table */
};

struct tool {
    const char *name;
    /* Sees every comment, without its #. It calls table_start on one that starts its own table. */
    void (*read_comment)(struct table *table, const char *comment);
    /* Gets the words of each line in its table that starts with a number. */
    void (*read_row)(struct table *table, const json_t *words);
};

extern const struct tool osu_tool, imb_tool, nccl_tool;

/* One measurement. A reader sets `failure` or `seconds`. */
struct reading {
    int64_t bytes; /* from one rank to one other, or NO_SIZE */
    int64_t pairs; /* of ranks that each move that much in `seconds`; 0 counts as 1 */
    double seconds;
    const char *failure;
    json_t *columns; /* taken over */
};

void table_start(struct table *table, const struct tool *tool);
/* NULL words take the setting away. */
void table_set(struct table *table, const char *name, const char *words);
/* A new object from heading to value, for `count` columns from `first` on. */
json_t *table_columns(const struct table *table, const json_t *words, size_t first, size_t count);
/* The column's value, or NaN if it is missing or no number. */
double column_number(const json_t *columns, const char *heading);
/* The same for a size or count; NO_SIZE if it is not one. */
int64_t column_count(const json_t *columns, const char *heading);
void table_add(struct table *table, struct reading reading);
/* The words of a line, as a new array. */
json_t *words_of_line(const char *line);

bool csv_read(char *text, const char *file_name, json_t *rows, struct error *error);

#endif

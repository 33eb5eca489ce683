/* What the readers of OSU's, Intel's and NVIDIA's tables share. All three print comment lines that
 * start with #, and then a line of numbers for each message size. */
#ifndef HARNESS_IMPORT_TABLE_H
#define HARNESS_IMPORT_TABLE_H

#include "harness/import/row.h"

#define NO_SIZE (-1)

struct tool;

/* What the comments have said so far about the rows that follow. */
struct table {
    struct arena *arena;
    struct arena scratch; /* lasts for one line */
    const struct tool *tool;
    char operation[96];          /* in lower case, as MPI names it */
    const char *mode;            /* nonblocking, persistent or NULL */
    struct named_texts settings; /* the words that each adds to the row's `tool` */
    int64_t ranks;               /* 0 if the tool does not say */
    struct texts headings;       /* empty until the line of headings has come */
    const char *file_name;
    int line;
    struct rows *rows;
    int64_t first_row; /* of this table */
};

struct tool {
    const char *name;
    /* Sees every comment, without its #. It calls table_start on one that starts its own table. */
    void (*read_comment)(struct table *table, const char *comment);
    /* Gets the words of each line in its table that starts with a number. */
    void (*read_row)(struct table *table, struct texts words);
};

extern const struct tool osu_tool, imb_tool, nccl_tool;

/* One measurement. A reader sets `failure` or `seconds`. */
struct reading {
    int64_t bytes; /* from one rank to one other, or NO_SIZE */
    int64_t pairs; /* of ranks that each move that much in `seconds`; 0 counts as 1 */
    double seconds;
    const char *failure;
    bool awaits_verdict;
    struct settings columns;
};

void table_start(struct table *table, const struct tool *tool);
/* NULL words take the setting away. The name is not copied. */
void table_set(struct table *table, const char *name, const char *words);
/* From heading to value, for `count` columns from `first` on. */
struct settings table_columns(struct table *table, struct texts words, int64_t first,
                              int64_t count);
void table_add(struct table *table, struct reading reading);

/* The column's value, or NaN if it is missing or no number. */
double column_number(struct settings columns, const char *heading);
/* The same for a size or count; NO_SIZE if it is not one. */
int64_t column_count(struct settings columns, const char *heading);
/* NULL if it is missing or a number. */
const char *column_text(struct settings columns, const char *heading);
/* The details of a row with these columns. */
struct carried columns_carry(struct arena *arena, struct settings columns);

struct texts words_of_line(struct arena *arena, const char *line);
/* Whether a line is other output that happens to start with a number, such as "2 processes were
 * killed". */
bool words_are_prose(struct texts words);

bool csv_read(struct arena *arena, char *text, const char *file_name, struct rows *rows,
              struct error *error);

#endif

/* What the readers of OSU's, Intel's and NVIDIA's tables share. All three print comment lines that
 * start with #, and then a line of numbers for each message size. */
#ifndef HARNESS_IMPORT_TABLE_H
#define HARNESS_IMPORT_TABLE_H

#include "harness/import/row.h"

#define NO_SIZE (-1)

struct tool;

enum size_meaning {
    SIZE_FOR_ONE_RANK, /* as our key `bytes` */
    SIZE_FOR_ALL_RANKS,
    SIZE_UNLIKE_OURS, /* or the operation is, though one of ours has its name */
};

/* What the reader of nccl-tests remembers. */
struct nccl_state {
    struct text_index ranks;  /* the numbers in the list of devices */
    int64_t devices;          /* the lines of that list; more than the ranks if jobs are mixed */
    struct text_index listed; /* the same numbers, of all groups */
    int64_t highest;          /* of those */
    bool is_abridged;         /* someone has shortened the list, as in `Rank 0 .. Rank 7` */
    struct texts hosts;
    struct texts row; /* the words so far of a row that other output has interrupted */
    int row_line;
};

/* What the lines above a job's first table say about all its tables. */
struct imb_state {
    int version;        /* 0 if the banner is missing */
    bool is_in_command; /* the comments repeat the command line */
    struct named_texts settings;
};

/* What one rank's or host's lines have said so far about the rows that follow. */
struct table {
    struct arena *arena;
    struct arena *scratch; /* lasts for one line */
    const struct tool *tool;
    char operation[96]; /* in lower case, as MPI names it */
    const char *mode;   /* nonblocking, persistent or NULL */
    enum size_meaning size_meaning;
    struct named_texts settings; /* the words that each adds to the row's `tool` */
    int64_t ranks;               /* 0 if the tool does not say */
    struct texts headings;       /* empty until the line of headings has come */
    int64_t row_count;           /* since the last comment */
    int64_t last_size;           /* of those rows */
    int64_t last_decimals;       /* of the last word of the last whole one */
    struct imb_state imb;
    struct nccl_state nccl;

    struct tool_file *file;
    int line;
    bool line_is_open;   /* the file ends before the line does */
    const char *command; /* the last line that names a program of nccl-tests or OSU, or NULL */
    struct rows *rows;
    struct rows unjudged; /* the tool only says after the table whether they were right */
};

struct tool {
    const char *name;
    /* Sees every comment, without its #. It calls table_start on one that starts its own table. */
    void (*read_comment)(struct table *table, const char *comment);
    /* Gets the words of every other line below its headings. False if the line is not its own. */
    bool (*read_row)(struct table *table, struct texts words);
    /* Optional: adds any row that it has held back. */
    void (*finish)(struct table *table);
};

extern const struct tool osu_tool, imb_tool, nccl_tool;

/* One measurement. A reader sets `failure` or `seconds`. */
struct reading {
    int64_t bytes; /* as the tool gives them, or NO_SIZE */
    int64_t pairs; /* of ranks that each move that much in `seconds`; 0 counts as 1 */
    double seconds;
    const char *failure;
    bool awaits_verdict;
    struct settings columns;
};

void table_finish(struct table *table);
void table_start(struct table *table, const struct tool *tool);
/* NULL words take the setting away. The name is not copied. */
void table_set(struct table *table, const char *name, const char *words);
/* From heading to value, for `count` columns from `first` on. */
struct settings table_columns(struct table *table, struct texts words, int64_t first,
                              int64_t count);
void table_add(struct table *table, struct reading reading);
/* The same for a row that should have a word under each heading, and whose time comes from the
 * column `figure`. A damaged row fails if it is the one that was due. Otherwise it is other output,
 * and the result is false. */
bool table_add_line(struct table *table, struct texts words, const char *figure,
                    struct reading reading);
/* The first of these headings that the table has, or NULL. */
const char *table_first_heading(const struct table *table, struct texts choices);

/* The column's value, or NaN if it is missing or no number. */
double column_number(struct settings columns, const char *heading);
/* The same for a size or count; NO_SIZE if it is not one. */
int64_t column_count(struct settings columns, const char *heading);
/* NULL if it is missing or a number. */
const char *column_text(struct settings columns, const char *heading);
/* The details of a row with these columns. */
struct carried columns_carry(struct arena *arena, struct settings columns);

struct texts words_of_line(struct arena *arena, const char *line);
bool word_is_number(const char *word);

bool csv_read(struct arena *arena, const char *text, struct tool_file *file, struct rows *rows,
              struct error *error);

#endif

/* The formats of `headroom export`. Adding one is a function here and a line in
 * harness/cli/export.c. */
#ifndef HARNESS_OUTPUT_EXPORT_EXPORT_H
#define HARNESS_OUTPUT_EXPORT_EXPORT_H

#include "harness/records/summary.h"

#define MAX_EXPORTED_RUNS 4

/* What stands for the names of hosts and of the user in an anonymous export. */
struct aliases {
    struct text_index hosts; /* in lower case; the first becomes host0 */
    const char *user;        /* may be NULL */
    struct named_texts ids;  /* the new id of each case whose id changed */
    /* Private texts, which become HIDDEN1 and so on. The runs of one export share the numbers. */
    struct texts hidden;
};

struct export
{
    struct arena *arena;
    const struct catalog *catalog;
    struct summary *summary; /* of each run; only LaTeX takes more than one */
    int run_count;
    struct texts labels;
    const char *folder;      /* of the first run */
    const char *figures;     /* the folder that `plot` wrote, or NULL for that of the run */
    const char *out;         /* for a format that is a folder */
    struct aliases *aliases; /* NULL without --anonymous */
};

bool export_osu(const struct export *export, struct error *error);
bool export_bencher(const struct export *export, struct error *error);
bool export_github(const struct export *export, struct error *error);
bool export_latex(const struct export *export, struct error *error);

/* Takes hosts, users and paths out of a run, for blind review. The aliases last as long as it. */
bool anonymous_summary(const struct catalog *catalog, struct summary *summary,
                       struct aliases *aliases, struct error *error);
/* For anonymous.c. `alias_of` returns NULL for an unknown name, and otherwise a text to free. */
struct aliases aliases_for(struct arena *arena, const struct summary *summary);
char *alias_of(const struct aliases *aliases, const char *text, size_t length);
void aliases_apply(const struct aliases *aliases, json_t *string);
/* For anonymous.c: hides the case's private values and arguments. */
void anonymous_case(struct arena *arena, struct aliases *aliases, struct case_spec *spec);
/* Whether the text has a path, or names a host or the user. */
bool anonymous_text_differs(const struct aliases *aliases, const char *text);
/* The same as anonymous_summary for a line of its samples.jsonl. */
void anonymous_record(const struct aliases *aliases, json_t *record);

/* The rest is for the files of the LaTeX export, which print to standard output. */

#define LATEX_MAX_COLUMNS 12
#define LATEX_NO_FIGURE "--"

struct latex_column {
    const char *heading, *unit; /* the two lines of the header */
};

struct latex_row {
    const char *name;
    const char *cells[LATEX_MAX_COLUMNS]; /* one that starts with a digit is aligned on its point */
    struct texts notes;                   /* become footnotes */
};

struct latex_grid {
    const char *label, *caption;
    struct latex_column columns[LATEX_MAX_COLUMNS]; /* after the rows' names */
    int column_count;
    struct LIST(struct latex_row) rows;
};

/* Defines the commands that latex_print uses. */
void latex_print_definitions(void);
/* Prints `markup` unchanged, and then the text so that LaTeX sets it as it is. Accepts NULL. */
void latex_print(const char *markup, const char *text);
/* Sets a booktabs table with aligned digits, in one column of a paper if it fits there. A long
 * table is continued in further ones. */
void latex_print_grid(const struct latex_grid *grid);
/* Prints a table for each benchmark and unit: of all figures for one run, or of the times and their
 * ratios for several. */
void latex_print_tables(const struct export *export);
/* Prints the efficiencies of the cases that have an MPI profile, if any has. */
void latex_print_profiles(const struct export *export);
/* Prints the metrics of each program in each run. */
void latex_print_metrics(const struct export *export);
/* Prints the tables of speed-up and efficiency. */
void latex_print_studies(const struct export *export);
/* Three significant digits, without an exponent. */
const char *latex_number(struct arena *arena, double value);
const char *latex_row_name(const struct export *export, const struct entry *entry);
/* A table's label: the name, with its number from the second on. */
const char *latex_label(struct arena *arena, const char *name, int number);

#endif

/* What other tools' output is read into. */
#ifndef HARNESS_IMPORT_ROW_H
#define HARNESS_IMPORT_ROW_H

#include "harness/api/record.h"

/* One launch of one case. */
struct row {
    const char *benchmark; /* of ours that does the same; "" if there is none */
    struct named_texts keys;
    const char *operation; /* of an MPI tool, in case that we have no such case; else NULL */
    const char *tool;      /* who measured it, with any setting that makes it another case */
    enum status status;
    const char *reason;
    double seconds, amount;
    const char *unit;
    struct carried details; /* its `columns`: the row as the tool printed it */
    const char *file_name;
    int line;

    /* imported_run_build sets these. */
    const char *id;
    int launch;
};
struct rows LIST(struct row *);

/* A file that is read into rows. */
struct tool_file {
    const char *name;
    struct named_texts settings; /* the user's key=value words */

    /* rows_read sets these. */
    const char *date;    /* NULL if neither its text nor its name gives one */
    const char *refusal; /* why none of its rows can be used; else NULL */
    int left_out;        /* the lines that look like rows, but gave none */
    int first_left_out;
};

void file_leave_out(struct tool_file *file, int line);
/* Takes the name out of a list, whose order stays. */
void named_text_remove(struct named_texts *list, const char *name);

#endif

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
    bool awaits_verdict;    /* the tool only says after the table whether it was right */
    const char *file_name;
    int line;

    /* imported_run_build sets these. */
    const char *id;
    int launch;
};
struct rows LIST(struct row *);

/* Takes the name out of a list, whose order stays. */
void named_text_remove(struct named_texts *list, const char *name);
/* A copy that can be stored: where it is not UTF-8, '?' replaces each byte that is not ASCII. */
char *storable_text(struct arena *arena, const char *text);

#endif

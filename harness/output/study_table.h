/* The table of a scaling study, for the terminal, the report and LaTeX. */
#ifndef HARNESS_OUTPUT_STUDY_TABLE_H
#define HARNESS_OUTPUT_STUDY_TABLE_H

#include "common/quantity.h"
#include "harness/records/study.h"

/* "Weak scaling of hpccg"; or "Scaling of hpccg" where the kind is not known. */
const char *study_heading(struct arena *arena, const struct study *study);
/* Sentences on what the speed-up and the efficiency are; or on why there are none. */
const char *study_explanation(struct arena *arena, const struct study *study);

enum {
    STUDY_TIME,
    STUDY_SPEEDUP,
    STUDY_SPEEDUP_ENDS,
    STUDY_EFFICIENCY,
    STUDY_EFFICIENCY_ENDS,
    STUDY_COLUMNS
};
struct study_row {
    struct short_text cells[STUDY_COLUMNS];
};
extern const struct study_row STUDY_HEADINGS;
extern const char STUDY_INTERVAL_LEGEND[];

/* How a format writes an interval, a percentage and an empty cell. */
struct study_notation {
    const char *to, *percent, *nothing;
};
extern const struct study_notation PLAIN_NOTATION;

/* The study's kind must be known. */
struct study_row study_row(const struct study *study, const struct entry *entry,
                           const struct study_notation *notation);

/* Prints a table for each study of the entries, after an empty line. */
void study_table_print(FILE *out, struct entries entries);

#endif

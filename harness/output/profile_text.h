/* An entry's MPI profile in words and tables, for the last screen, `explain`, the report and LaTeX.
 */
#ifndef HARNESS_OUTPUT_PROFILE_TEXT_H
#define HARNESS_OUTPUT_PROFILE_TEXT_H

#include "harness/records/entry.h"

struct text_cell {
    const char *text;
    double value; /* by which it sorts; NaN for words */
};

/* Each row has a cell for each heading. */
struct text_table {
    struct texts headings;
    struct text_rows LIST(struct text_cells LIST(struct text_cell)) rows;
};

/* The parts' names for a legend, by PART_. */
extern const char *const PROFILE_PART_WORDS[PROFILE_PARTS];
/* Whole sentences that define the parts, the efficiencies, and the table of calls. */
extern const char PROFILE_PARTS_LEGEND[], PROFILE_EFFICIENCY_LEGEND[], PROFILE_CALLS_LEGEND[];

/* Whether it has a profile that covers some time. The functions that take one entry need that. */
bool entry_has_profile(const struct entry *entry);
/* A few sentences for the last screen, about the case with the most ranks. There may be none. */
struct texts profile_digest(struct arena *arena, struct entries entries);
/* The same for one case, and how its profile was taken. */
struct texts profile_sentences(struct arena *arena, const struct entry *entry);
/* A row for each case that has a profile: its parts and efficiencies. */
struct text_table profile_table_of_cases(struct arena *arena, struct entries entries);
/* A row for each function and size, the longest function first. */
struct text_table profile_table_of_calls(struct arena *arena, const struct entry *entry);
/* The cases that have no profile, under each reason. */
struct entry_groups profile_reasons(struct arena *arena, struct entries entries);

#endif

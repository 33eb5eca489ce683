/* An entry's MPI profile in words and tables, for the last screen, `explain`, the report and LaTeX.
 */
#ifndef HARNESS_OUTPUT_PROFILE_TEXT_H
#define HARNESS_OUTPUT_PROFILE_TEXT_H

#include "harness/output/text_table.h"
#include "harness/records/entry.h"

/* A part's name for a legend, by PART_. The links of a forecast have another basis. */
const char *profile_part_words(struct entries profiled, int part);
/* Whole sentences that define these entries' parts, their efficiencies, and the table of calls. */
const char *profile_parts_legend(struct arena *arena, struct entries profiled);
const char *profile_efficiency_legend(struct arena *arena, struct entries profiled);
extern const char PROFILE_CALLS_LEGEND[];

/* Whether it has a profile that covers some time. The functions that take one entry need that. */
bool entry_has_profile(const struct entry *entry);
/* A few sentences for the last screen, about the case with the most ranks. There may be none. A
 * forecast among other cases gets fewer. */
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

/* Forecasts, their tolerances and the loads of links in words and tables, for the last screen,
 * `explain` and the report. The entries may be of any kind. */
#ifndef HARNESS_OUTPUT_FORECAST_TEXT_H
#define HARNESS_OUTPUT_FORECAST_TEXT_H

#include "harness/analysis/tolerance.h"
#include "harness/output/text_table.h"

/* Whole sentences that define the loss and the tolerance. */
extern const char FORECAST_LEGEND[];

/* What the times are of, and what their loss is against. Empty without a forecast. */
const char *forecast_heading(struct arena *arena, struct entries entries);
/* A row for each forecast. */
struct text_table forecast_table_of_cases(struct arena *arena, struct entries entries);
/* A row for each link and a column for each sweep. It has no rows if nothing was swept. */
struct text_table forecast_table_of_sweeps(struct arena *arena, struct entries entries);
/* Each tolerance after what tells its sweep from the others. */
struct texts forecast_tolerance_sentences(struct arena *arena, struct tolerances tolerances);
/* The forecasts under each sentence on what they leave out. */
struct entry_groups forecast_omissions(struct arena *arena, struct entries entries);
/* The cases that counted their links' bytes, under a sentence that names the busiest. */
struct entry_groups busiest_links(struct arena *arena, struct entries entries);

#endif

/* A program's metrics for people: on the terminal, and in the words that other outputs share. */
#ifndef HARNESS_OUTPUT_METRICS_H
#define HARNESS_OUTPUT_METRICS_H

#include "common/quantity.h"
#include "harness/records/entry.h"

#include <stdio.h>

bool entry_has_metrics(const struct entry *entry);
/* Each name once, in the order in which they first come. */
struct texts metric_names(struct arena *arena, struct entries entries);
/* NULL unless the entry has a value for it. The name may be one of EFFICIENCY_WORDS. */
const struct entry_metric *metric_measured(const struct entry *entry, const char *name);
bool metric_is_efficiency(const char *name);
/* Six digits, or all those of a count. "-" for NaN. */
struct short_text metric_number(double value);

/* The columns that follow the case's name, on the terminal and in the report. */
struct texts metric_headings(struct arena *arena);
struct texts metric_cells(struct arena *arena, const struct entry_metric *metric);
const char *metric_legend(void);

/* Prints nothing if there are none. It also says where kept files are. */
void metrics_print(FILE *out, struct entries entries);

#endif

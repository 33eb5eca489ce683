/* A scaling study: cases that do one job on different numbers of ranks, or of threads. Each has a
 * speed-up and an efficiency against the study's base. docs/scaling.md gives the rules. */
#ifndef HARNESS_RECORDS_STUDY_H
#define HARNESS_RECORDS_STUDY_H

#include "harness/records/entry.h"

/* Sets the `study`, `speedup` and `efficiency` of each entry, after cases_adopt. */
struct changing_entries LIST(struct entry *);
void studies_find(struct arena *arena, const struct catalog *catalog,
                  struct changing_entries entries);

/* An entry's ranks or threads. An imported case that names only nodes counts those. */
int64_t study_count(enum study_axis axis, const struct entry *entry);
/* "ranks", "threads" or "nodes". */
const char *study_key(const struct study *study);
/* Of the base or a case of the study, whose kind must be known. */
struct ratio study_speedup(const struct study *study, const struct entry *entry);
struct ratio study_efficiency(const struct study *study, const struct entry *entry);

/* A study with those of its cases that are to be shown: the base, and then by their counts. */
struct shown_study {
    const struct study *study;
    struct entries entries;
};
struct shown_studies LIST(struct shown_study);
/* The studies to which the entries belong. */
struct shown_studies studies_of(struct arena *arena, struct entries entries);

#endif

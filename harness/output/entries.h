/* Selecting, grouping and naming the entries of a summary. */
#ifndef HARNESS_OUTPUT_ENTRIES_H
#define HARNESS_OUTPUT_ENTRIES_H

#include "harness/records/entry.h"

typedef bool entry_test(const struct entry *entry);

/* The entries that pass the test. */
struct entries entries_where(struct arena *arena, struct entries entries, entry_test *test);
/* The benchmark's entries that are ok. Its functions may see them only after summaries_adopt. */
struct entries entries_measured(struct arena *arena, struct entries entries,
                                const struct benchmark *benchmark);
bool entry_has_peak(const struct entry *entry);
/* The text, after the name of the entry's run where several are overlaid. */
const char *entry_after_run(struct arena *arena, const struct entry *entry, const char *text);
/* The same for its label. */
const char *entry_title(struct arena *arena, const struct entry *entry);
/* The index of an entry's benchmark in the catalog, which chooses its colour. */
int entry_series(const struct catalog *catalog, const struct entry *entry);

#endif

/* The one verdict of a run. The exit status, the last screen, the report, summary.json and a
 * comparison all come from it; docs/diagnosis.md has the rules. */
#ifndef HARNESS_ANALYSIS_VERDICT_H
#define HARNESS_ANALYSIS_VERDICT_H

#include "harness/records/summary.h"

struct judgement {
    enum verdict verdict;
    struct texts reasons; /* why it fails or is undecided; those of a failure come first */
};

/* `comparison` is what came of comparing its cases with another run's, or NULL. */
struct judgement verdict_with(struct arena *arena, const struct summary *summary,
                              const struct comparison_outcome *comparison);
/* With the comparison that the run's folder holds. */
struct judgement verdict_of(struct arena *arena, const struct summary *summary);
int verdict_exit_status(enum verdict verdict);

/* Whether another process took so much of its cores that its times say little. */
bool entry_is_disturbed(const struct entry *entry);
/* Whether that may be why it missed its floors. */
bool entry_is_excused(const struct entry *entry);

#endif

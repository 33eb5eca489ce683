/* The causes that lie in a user's program or kernel, as its MPI profile shows them. None is a
 * fault, so none changes a verdict. */
#ifndef HARNESS_ANALYSIS_PROGRAM_RULES_H
#define HARNESS_ANALYSIS_PROGRAM_RULES_H

#include "harness/analysis/symptom.h"
#include "harness/records/entry.h"

/* These three hold only where every rank had a core of its own. */
struct symptom rule_load_imbalance(const struct entry *entry);
struct symptom rule_small_messages(const struct entry *entry);
struct symptom rule_slow_collective(const struct entry *entry);

struct symptom rule_setup_dominates(const struct entry *entry);

#endif

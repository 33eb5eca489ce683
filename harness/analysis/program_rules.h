/* The causes that lie in a user's program or kernel, as its MPI profile shows them. None is a
 * fault, so none changes a verdict. */
#ifndef HARNESS_ANALYSIS_PROGRAM_RULES_H
#define HARNESS_ANALYSIS_PROGRAM_RULES_H

#include "common/quantity.h"
#include "harness/analysis/rules.h"

struct symptom rule_load_imbalance(const struct entry *entry);
struct symptom rule_small_messages(const struct entry *entry);
struct symptom rule_slow_collective(const struct entry *entry);
struct symptom rule_setup_dominates(const struct entry *entry);

/* Such as "1.20 s of 3.00 s (40%)". */
struct short_text cost_text(double seconds, double whole_seconds);

#endif

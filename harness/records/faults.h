/* The hosts that a case's launches name as outliers. */
#ifndef HARNESS_RECORDS_FAULTS_H
#define HARNESS_RECORDS_FAULTS_H

#include "harness/records/entry.h"

/* Keeps the faults that at least two launches, and at least half of them, have found. They become
 * the entry's `faults`, and their hosts its outliers. Their texts join the missed floors with
 * outliers=fail, and otherwise the warnings. */
void faults_settle(struct arena *arena, struct entry *entry, struct launch_records launches);
/* Of all entries, as Slurm's --exclude takes them; empty if there are none. */
char *faults_host_list(struct arena *arena, struct entries entries);

#endif

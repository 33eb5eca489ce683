/* The hosts that a case's launches name as outliers. */
#ifndef HARNESS_RECORDS_FAULTS_H
#define HARNESS_RECORDS_FAULTS_H

#include <jansson.h>

/* Keeps the faults that at least two launches, and at least half of them, have found. They become
 * the entry's `faults`, and their hosts its checks.outliers. Their texts join the missed floors
 * with outliers=fail, and otherwise the warnings. */
void faults_settle(json_t *entry, const json_t *records);
/* Of all entries, as Slurm's --exclude takes them; empty if there are none. The caller frees it. */
char *faults_host_list(const json_t *entries);

#endif

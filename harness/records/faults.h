/* The hosts that a case's launches name as outliers. */
#ifndef HARNESS_RECORDS_FAULTS_H
#define HARNESS_RECORDS_FAULTS_H

#include <jansson.h>

/* Sets the entry's checks.outliers to those that at least half of the launches name, and adds their
 * faults to the missed floors with outliers=fail, and otherwise to the warnings. */
void faults_settle(json_t *entry, const json_t *records);
/* Of all entries, as Slurm's --exclude takes them; empty if there are none. The caller frees it. */
char *faults_host_list(const json_t *entries);

#endif

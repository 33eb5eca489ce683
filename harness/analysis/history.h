/* Where each case's time stepped, over a series of stored runs. */
#ifndef HARNESS_ANALYSIS_HISTORY_H
#define HARNESS_ANALYSIS_HISTORY_H

#include "harness/records/summary.h"

/* Of a run, only what a history needs, so that a thousand of them fit in memory. */
json_t *history_run(const struct summary *summary, const char *folder);

/* Takes such runs in any order. Returns what `headroom history --format json` prints; docs/ci.md
 * has the fields. */
json_t *history_of(const json_t *runs);

#endif

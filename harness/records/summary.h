/* A stored run, read back: one entry per case, derived from samples.jsonl. docs/format.md has the
 * fields. */
#ifndef HARNESS_RECORDS_SUMMARY_H
#define HARNESS_RECORDS_SUMMARY_H

#include "common/entry.h"
#include "common/error.h"

#include <jansson.h>

struct summary {
    json_t *run;   /* run.json */
    json_t *cases; /* the entries */
};

/* Fails on a damaged or foreign folder, naming the file. Half a last line is left out. */
bool summary_load(struct summary *summary, const char *folder, struct error *error);
void summary_release(struct summary *summary);

/* No case failed or missed a floor, and at least one was measured. */
bool summary_passes(const struct summary *summary);

#endif

/* A stored run, read back: one entry for each case, derived from samples.jsonl. */
#ifndef HARNESS_RECORDS_SUMMARY_H
#define HARNESS_RECORDS_SUMMARY_H

#include "harness/records/entry.h"
#include "harness/records/run.h"

#define COMPARISON_FILE "comparison.json"

enum verdict { VERDICT_FAIL, VERDICT_UNDECIDED, VERDICT_PASS, VERDICT_MEASURED };
extern const char *const VERDICT_NAMES[];
extern const struct codec VERDICT_CODEC;

/* Of a comparison, what the verdict needs. */
struct comparison_outcome {
    enum verdict verdict;
    const char *conclusion;
    struct carried other; /* the rest of comparison.json */
};

struct summary {
    struct run run;         /* but for its cases, which the entries have taken over */
    struct entries entries; /* in the order of the cases */
    const char *label;      /* its name where several runs are shown together; else NULL */
    struct entry *storage;  /* of the entries */
    struct comparison_outcome *comparison; /* NULL unless it is the new side of --against */
    struct arena arena;
};
struct summaries LIST(struct summary);

/* Fails on a damaged or foreign folder, naming the file. Half a last line is left out. Several
 * threads may each load a run. */
bool summary_load(struct summary *summary, const char *folder, struct error *error);
/* Accepts a zeroed struct. */
void summary_release(struct summary *summary);

/* Loads the runs on all cores, and calls `take` for each, one at a time and in order. That
 * function takes over the summary. Fails with the error of the first folder that does not load. If
 * `error` is NULL, such a folder is named on standard error and left out. */
bool summaries_load_each(struct texts folders,
                         void (*take)(void *owner, int64_t index, struct summary *summary),
                         void *owner, struct error *error);

/* Call this before a benchmark's functions see the entries; see cases_adopt. It also finds each
 * run's scaling studies. */
void summaries_adopt(const struct catalog *catalog, struct summary *summaries, int64_t count);
/* After that, finds the studies again as if the runs were one. */
void summaries_join_studies(const struct catalog *catalog, struct summary *summaries,
                            int64_t count);
/* Sets its label, and the `run` of each entry. The text is not copied. */
void summary_set_label(struct summary *summary, const char *label);
/* Its run.json, with the cases. */
struct run summary_run(struct arena *arena, const struct summary *summary);

#endif

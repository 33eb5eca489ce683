/* A run's folder, from the side of the supervisor, which alone writes it. */
#ifndef HARNESS_RECORDS_STORE_H
#define HARNESS_RECORDS_STORE_H

#include "harness/api/record.h"

struct store {
    char *folder;
    int samples;
    int log;       /* locked, for as long as this process writes the run */
    bool is_begun; /* it has a run.json already */
};

/* Makes the run's folder, and returns its name for the caller to free, or NULL on failure. If
 * `folder` is NULL, that is a new dated one under results/, or the latest one if the run resumes.
 */
char *store_name_folder(const char *folder, bool resumes, struct error *error);
/* Claims such a folder, which may hold a run only if this one resumes it. */
bool store_open(struct store *store, const char *folder, bool resumes, struct error *error);
/* Removes what a killed run leaves behind: half a last line, and scratch folders. */
bool store_mend(const struct store *store, struct error *error);
/* Appends one line to samples.jsonl, whole or not at all. */
bool store_append(const struct store *store, const struct record *record, struct error *error);
void store_close(struct store *store);

#endif

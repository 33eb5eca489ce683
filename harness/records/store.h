/* A run's folder, from the side of the supervisor, which alone writes it. */
#ifndef HARNESS_RECORDS_STORE_H
#define HARNESS_RECORDS_STORE_H

#include "common/error.h"

#include <jansson.h>

#define RUN_FORMAT 1

struct store {
    char *folder;
    int samples;
    int log;       /* locked, for as long as this process writes the run */
    bool is_begun; /* it has a run.json already */
};

/* Makes `folder`; with NULL, a new dated one under results/, or to resume the latest. The caller
 * frees its name. NULL on failure. */
char *store_name_folder(const char *folder, bool resumes, struct error *error);
/* Claims such a folder, which may hold a run only if this one resumes it. */
bool store_open(struct store *store, const char *folder, bool resumes, struct error *error);
/* Drops what a kill leaves: the end of a line that it cut short, and scratch folders. */
bool store_mend(const struct store *store, struct error *error);
/* Appends one line to samples.jsonl, whole or not at all. */
bool store_append(const struct store *store, const json_t *record, struct error *error);
void store_close(struct store *store);

#endif

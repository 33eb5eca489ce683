/* A run's folder, from the side of the supervisor, which alone writes it. */
#ifndef HARNESS_STORE_H
#define HARNESS_STORE_H

#include "common/error.h"

#include <jansson.h>

#define RUN_FORMAT 1

struct store {
    char *folder;
    int samples;
    int log;
};

/* Claims `folder`, which may not hold a run yet; with NULL, a new dated one under results/. */
bool store_create(struct store *store, const char *folder, struct error *error);
/* Appends one line to samples.jsonl, whole or not at all. */
bool store_append(const struct store *store, const json_t *record, struct error *error);
void store_close(struct store *store);

#endif

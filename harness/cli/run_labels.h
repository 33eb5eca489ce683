/* The names of runs that are shown together. */
#ifndef HARNESS_CLI_RUN_LABELS_H
#define HARNESS_CLI_RUN_LABELS_H

#include "common/error.h"

#include <jansson.h>

/* A new array with a label for each folder, or NULL on failure. `given` has a line for each
 * --label. If it is NULL, a run gets its folder's name, or its path where two names are equal. */
json_t *run_labels(const json_t *folders, const char *given, struct error *error);

#endif

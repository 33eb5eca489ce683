/* The names of runs that are shown together. */
#ifndef HARNESS_CLI_RUN_LABELS_H
#define HARNESS_CLI_RUN_LABELS_H

#include "common/error.h"
#include "common/list.h"

/* The values of an option that repeats, as UTF-8. Accepts NULL. */
struct texts option_lines(struct arena *arena, const char *value);
/* Gives a label for each folder. `given` has a line for each --label. If it is NULL, a run gets its
 * folder's name, or its path where two names are equal. */
bool run_labels(struct arena *arena, struct texts folders, const char *given, struct texts *labels,
                struct error *error);

#endif

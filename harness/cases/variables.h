/* The keys env.NAME, which set environment variables for a case's ranks. */
#ifndef HARNESS_CASES_VARIABLES_H
#define HARNESS_CASES_VARIABLES_H

#include "common/error.h"

#include <jansson.h>

/* The NAME in a key that starts with "env." in any letter case; or NULL for another key. */
const char *variable_name(const char *key);
/* Parses a list such as `tcp,[rc,sm]`, in which brackets keep a value with commas together. Sets it
 * among a sweep's values, under "env.NAME". */
bool variable_sweep(json_t *sweep_values, const char *name, const char *text, struct error *error);
/* Sets one variable among a case's keys. They are kept in the order of their names. */
void variable_set(json_t *params, const char *name, json_t *value);

#endif

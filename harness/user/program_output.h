/* Finds a program's time and the proof of its result in what it printed. */
#ifndef HARNESS_USER_PROGRAM_OUTPUT_H
#define HARNESS_USER_PROGRAM_OUTPUT_H

#include "common/error.h"

#include <jansson.h>

/* Matches each line against the patterns in `orders`: `number`, and each of `check`. Updates
 * `result`: `number` is the one that counts, `numbers_differ` says that there were others, and
 * `checks` has each pattern that matched. Changes the text, which has room for one more byte. */
bool program_output_scan(char *text, size_t bytes, const json_t *orders, json_t *result,
                         struct error *error);

#endif

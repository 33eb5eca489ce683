/* Parses a command's options, such as --out DIR. */
#ifndef HARNESS_API_OPTIONS_H
#define HARNESS_API_OPTIONS_H

#include "common/error.h"

#include <getopt.h>

/* As an option's `val`: its value is then a line for each time, for the caller to free. */
enum { OPTION_REPEATS = 1 };

/* Sets values[i] to the argument of options[i], or to "" for a flag, and moves the other arguments
 * to the end, from *first on. */
bool options_parse(int count, char **arguments, const struct option *options, const char **values,
                   int *first, struct error *error);
/* The place of the first `--`, or `count`. What follows it is a user's own command. */
int options_end(int count, char *const *arguments);
/* The place of an option's value among `choices`, which end with NULL; 0 if it has none. */
bool option_choice(const char *name, const char *value, const char *const *choices, int *choice,
                   struct error *error);

#endif

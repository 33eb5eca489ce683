/* POSIX extended regular expressions that users write. */
#ifndef COMMON_PATTERN_H
#define COMMON_PATTERN_H

#include "common/error.h"

#include <regex.h>

/* Release it with regfree. Refuses a pattern that would take the C library too long to compile. */
bool pattern_compile(regex_t *compiled, const char *pattern, struct error *error);

#endif

/* Arithmetic that users write, such as `16 * n^3 * steps`: numbers, names, + - * / ^, parentheses,
 * and the functions sqrt, log2, floor, ceil, min and max. */
#ifndef COMMON_EXPRESSION_H
#define COMMON_EXPRESSION_H

#include "common/value.h"

/* Names are looked up in lower case in `variables`, whose values are numbers or texts
 * that spell one. The result may be infinite or NaN. */
bool expression_evaluate(const char *text, struct settings variables, double *value,
                         struct error *error);

/* In a text, {{ and }} stand for braces. In a pattern, only a { before a letter starts a name, and
 * a variable's value matches itself alone. */
enum fill_mode { FILL_TEXT, FILL_PATTERN };

/* Replaces each {name} or {expression} in a text. NULL on failure. */
char *expression_fill_in(struct arena *arena, const char *text, struct settings variables,
                         enum fill_mode mode, struct error *error);

#endif

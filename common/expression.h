/* Arithmetic that users write, such as `16 * n^3 * steps`: numbers, names, + - * / ^, parentheses,
 * and the functions sqrt, log2, floor, ceil, min and max. */
#ifndef COMMON_EXPRESSION_H
#define COMMON_EXPRESSION_H

#include "common/error.h"

#include <jansson.h>

/* Names are looked up in lower case in the object `variables`, whose values are numbers or texts
 * that spell one. The result may be infinite or NaN. */
bool expression_evaluate(const char *text, const json_t *variables, double *value,
                         struct error *error);

#endif

/* Finds a program's time and the proof of its result in what it printed. */
#ifndef HARNESS_USER_PROGRAM_OUTPUT_H
#define HARNESS_USER_PROGRAM_OUTPUT_H

#include "harness/user/wrapper_orders.h"

/* Matches each line of a program's output against the patterns of the orders, and updates the
 * result. Changes the text, which has room for one more byte. */
bool program_output_scan(struct arena *arena, char *text, size_t bytes,
                         const struct wrapper_orders *orders, struct wrapper_result *result,
                         struct error *error);

#endif

/* The few lines that end a run: the machine, its peaks, each benchmark's standing and the
 * diagnosis. */
#ifndef HARNESS_OUTPUT_LAST_SCREEN_H
#define HARNESS_OUTPUT_LAST_SCREEN_H

#include "harness/records/summary.h"

#include <stdio.h>

/* Prints at most 24 lines of 100 columns. What finds no room is left to `headroom explain`. */
void last_screen_print(FILE *out, const struct catalog *catalog, const struct summary *summary);
/* The same with nothing left out, and with the cases of each cause. */
void last_screen_print_whole(FILE *out, const struct catalog *catalog,
                             const struct summary *summary);

#endif

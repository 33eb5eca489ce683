/* Receives the calls of a kernel's phase hook, and sums time and messages for each level. */
#ifndef HARNESS_MEASURE_STOPWATCH_H
#define HARNESS_MEASURE_STOPWATCH_H

#include "common/phase.h"

enum { TOTAL_MESSAGES = PHASE_COUNT, TOTAL_BYTES, TOTAL_COUNT };

/* Starts zeroed, and runs from the first phase that is entered. */
struct stopwatch {
    double totals[MAX_LEVELS][TOTAL_COUNT]; /* the seconds of each phase, then those two */
    double *running;
    double since;
    int levels;
};

struct phase_hook stopwatch_hook(struct stopwatch *watch);

#endif

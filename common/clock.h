#ifndef COMMON_CLOCK_H
#define COMMON_CLOCK_H

#include <stdbool.h>

/* A monotonic clock. Every deadline is a reading of it. */
double clock_seconds(void);

/* The processor time of this process so far. */
double clock_cpu_seconds(void);

void sleep_seconds(double seconds);

/* What poll() should wait so as to return by the deadline: 0 once it is past, at most `max`. */
int milliseconds_until(double deadline, int max);
/* Waits until poll() reports one of the events. Returns false once the deadline has passed. */
bool poll_until(int descriptor, short events, double deadline);

#endif

/* What the name of a processor's event says, beyond what PAPI makes of it. */
#ifndef HARNESS_MEASURE_EVENT_NAMES_H
#define HARNESS_MEASURE_EVENT_NAMES_H

#include <stdbool.h>

struct event_modes {
    bool user, kernel;
    /* PAPI obeys a mode only if both are spelled out, so "X:u" becomes "X:u=1:k=0" here. */
    char name[512];
};

/* Where the name leaves it open, the kernel is counted if `kernel` is true. */
struct event_modes event_modes(const char *name, bool kernel);

/* Arm's kernel accepts any event's number, and reads 0 for one that the processor or its hypervisor
 * lacks. This looks a native event up in the kernel's list. It is false on other processors. */
bool event_is_unimplemented(const char *native_name);

/* PAPI reads its own energy meters only at the start and the stop, so it sees one wrap at most. A
 * meter of 65 kJ takes this long to go round at 1000 W. */
#define METER_WRAP_SECONDS 65
bool event_may_have_wrapped(const char *name, double seconds, long long count);

#endif

/* The kernel's generic events, under PAPI's names for them. PAPI turns all its counters off on a
 * processor that is newer than its tables, though these still count. The calls are events.h's. */
#ifndef HARNESS_MEASURE_EVENTS_KERNEL_H
#define HARNESS_MEASURE_EVENTS_KERNEL_H

#include "harness/measure/events.h"

bool kernel_events_add(struct event_set *set, const char *name, struct error *error);
bool kernel_events_start(const struct event_set *set);
bool kernel_events_stop(const struct event_set *set, long long *values);
void kernel_events_destroy(struct event_set *set);

#endif

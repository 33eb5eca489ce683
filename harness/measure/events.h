/* Performance events of the calling thread. events_papi.c is the one module that knows PAPI;
 * events_none.c stands in for it under `make PAPI=no`. */
#ifndef HARNESS_MEASURE_EVENTS_H
#define HARNESS_MEASURE_EVENTS_H

#include "common/error.h"

#define MAX_EVENTS 64

/* Empty when zeroed. */
struct event_set {
    int count;               /* of handles */
    int handles[MAX_EVENTS]; /* PAPI's one set, or a file for each of the kernel's events */
};

/* Once or more, from the first thread, before anything else here. */
bool events_start_library(struct error *error);
/* Adds an event to a set, if the set then really counts. */
bool events_add(struct event_set *set, const char *name, struct error *error);
bool events_start(const struct event_set *set);
/* Values come in the order of adding. */
bool events_stop(const struct event_set *set, long long *values);
void events_destroy(struct event_set *set);

#endif

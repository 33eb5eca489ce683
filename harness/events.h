/* Performance events of the calling thread. events_papi.c is the one module that knows PAPI;
 * events_none.c stands in for it under `make PAPI=no`. */
#ifndef HARNESS_EVENTS_H
#define HARNESS_EVENTS_H

#include "common/error.h"

#define MOST_EVENTS 64
#define NO_EVENT_SET (-1)

/* Once or more, from the first thread, before anything else here. */
bool events_start_library(struct error *error);
/* Adds an event to a set, which is made on first use, if the set then really counts. */
bool events_add(int *set, const char *name, struct error *error);
bool events_start(int set);
/* Values come in the order of adding. */
bool events_stop(int set, long long *values);
void events_destroy(int *set);

#endif

/* For `make PAPI=no`: no event can be added, so every counter is null with this reason. */
#include "harness/measure/events.h"

bool events_start_library(struct error *error)
{
    return FAIL(error, "this build has no PAPI (make PAPI=no)");
}

bool events_add(struct event_set *set, const char *name, struct error *error)
{
    (void)name;
    (void)set;
    return events_start_library(error);
}

bool events_start(const struct event_set *set)
{
    (void)set;
    return false;
}

bool events_stop(const struct event_set *set, long long *values)
{
    (void)set;
    *values = 0;
    return false;
}

void events_destroy(struct event_set *set)
{
    (void)set;
}

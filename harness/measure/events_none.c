/* For `make PAPI=no`: every counter is null with this reason. */
#include "harness/measure/events.h"

#include <stddef.h>

const struct event_source *events_find(const char *name, enum event_scope *scope,
                                       struct error *error)
{
    (void)name;
    *scope = SCOPE_THREAD;
    error_set(error, "this build has no PAPI (make PAPI=no)");
    return NULL;
}
